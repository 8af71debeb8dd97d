#include "model/base/names.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#define LONGEST_COMPARED 64
#define STEM_LEAST 3
#define LISTED_MOST 12

bool name_is_plain(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    return length > 0 && length < NAME_SIZE && !name[length];
}

int name_find(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(name, names[i]) == 0)
            return (int)i;
    return -1;
}

/* Levenshtein distance, with a swap of two neighbours as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            int best = cost[i - 1][j - 1] + !same;
            if (cost[i - 1][j] < best)
                best = cost[i - 1][j] + 1;
            if (cost[i][j - 1] < best)
                best = cost[i][j - 1] + 1;
            bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped && cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

/* A slip of up to a third of the letters, or one name inside the other. */
static bool is_near(const char *a, const char *b, size_t distance)
{
    const char *shorter = strlen(a) < strlen(b) ? a : b, *longer = shorter == a ? b : a;
    size_t length = strnlen(longer, LONGEST_COMPARED);
    return distance * 3 <= length || (distance == 1 && length > 1) ||
           (strlen(shorter) >= STEM_LEAST && strstr(longer, shorter));
}

const char *name_nearest(const char *name, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(name, names[i]);
        if (distance < least && is_near(name, names[i], distance)) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

int name_choose(const char *what, const char *name, const char *const *names, size_t count,
                struct problem *problem)
{
    int index = name_find(name, names, count);
    if (index >= 0)
        return index;
    const char *nearest = name_nearest(name, names, count);
    if (nearest)
        return problem_set(problem, "unknown %s '%.64s'; did you mean '%s'?", what, name, nearest);
    problem_set(problem, "unknown %s '%.64s'", what, name);
    for (size_t i = 0; i < count && count <= LISTED_MOST; i++)
        problem_set(problem, "%s%s'%s'", problem->text,
                    i == 0          ? "; expected "
                    : i + 1 < count ? ", "
                                    : " or ",
                    names[i]);
    return -1;
}
