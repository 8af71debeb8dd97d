#include "model/control/goal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "model/base/decimal.h"
#include "model/base/memory.h"

#define SPACES " \t\r\n"
#define WEIGHT_LEAST 0.001
#define WEIGHT_MOST 1000.0
#define CURVE_MOST_S 1e7
#define FORMS                                                                                      \
    "a goal is 'STATE hold VALUE', 'STATE follow SECONDS:VALUE ...', 'STATE max' or 'STATE min'"

/* The first three are indexed by enum aim; the rest alternate max and min. */
static const char *const aim_words[] = {"hold",     "max",      "min",     "maximise", "minimise",
                                        "maximize", "minimize", "maximum", "minimum"};

/* The words of one goal, with the one in hand. */
struct words {
    char *word, *rest;
};

static char *next_word(struct words *words)
{
    return words->word = strtok_r(NULL, SPACES, &words->rest);
}

static bool word_is(const struct words *words, const char *text)
{
    return words->word && strcasecmp(words->word, text) == 0;
}

/* NaN for anything but a number or a percentage. */
static double read_number(const char *word)
{
    if (!word)
        return NAN;
    const char *end;
    double number = decimal_read(word, &end);
    return !*end ? number : strcmp(end, "%") == 0 ? number / 100 : NAN;
}

static int add_point(char *word, struct curve *curve, struct problem *problem)
{
    char *colon = strchr(word, ':');
    *colon = '\0';
    struct curve_point point = {read_number(word), read_number(colon + 1)};
    *colon = ':';
    if (!(point.time >= 0 && point.time <= CURVE_MOST_S && point.level > 0 && point.level < 1))
        return problem_set(problem,
                           "'%.32s' is not SECONDS:VALUE with a value above 0 and below 1, such "
                           "as 60:0.8",
                           word);
    if (curve->count == CURVE_POINTS_MOST)
        return problem_set(problem, "more than the limit of %d points", CURVE_POINTS_MOST);
    if (curve->count > 0 && point.time <= curve->points[curve->count - 1].time)
        return problem_set(problem, "the point at %g s is not later than the one before",
                           point.time);
    curve->points[curve->count++] = point;
    return 0;
}

static int read_curve(struct words *words, struct goal *goal, struct problem *problem)
{
    struct curve *curve = &goal->curve;
    while (next_word(words) && strchr(words->word, ':'))
        if (add_point(words->word, curve, problem))
            return problem_prefix(problem, "'%s follow': ", goal->state);
    if (curve->count < 2)
        return problem_set(problem,
                           "'%s follow' needs two or more points with only spaces between them, "
                           "such as 0:0.5 60:0.8",
                           goal->state);
    if (!word_is(words, "repeat"))
        return 0;
    curve->repeat_s = read_number(next_word(words));
    if (!(curve->repeat_s >= curve->points[curve->count - 1].time &&
          curve->repeat_s <= CURVE_MOST_S))
        return problem_set(problem,
                           "'repeat' needs a number of seconds, not before the last point");
    next_word(words);
    return 0;
}

/* Leaves the word after the aim in hand. */
static int read_aim(struct words *words, struct goal *goal, struct problem *problem)
{
    const char *word = next_word(words);
    if (word_is(words, "follow"))
        return read_curve(words, goal, problem);
    int index = word ? name_find(word, aim_words, COUNT_OF(aim_words)) : -1;
    if (index < 0)
        return problem_set(problem, "expected hold, follow, max or min after '%s': " FORMS,
                           goal->state);
    goal->aim = index == 0 ? AIM_HOLD : index % 2 ? AIM_MAX : AIM_MIN;
    if (goal->aim == AIM_HOLD)
        goal->level = read_number(next_word(words));
    next_word(words);
    if (goal->aim == AIM_HOLD && !(goal->level > 0 && goal->level < 1))
        return problem_set(problem,
                           "'%s hold' needs a value above 0 and below 1, with a decimal point, "
                           "such as 0.7; for the extremes use max or min",
                           goal->state);
    return 0;
}

static int read_weight(struct words *words, struct goal *goal, struct problem *problem)
{
    goal->weight = 1;
    const char *word = words->word;
    bool named = word_is(words, "weight");
    if (named || !isnan(read_number(word))) {
        goal->weight = read_number(named ? next_word(words) : word);
        if (!(goal->weight >= WEIGHT_LEAST && goal->weight <= WEIGHT_MOST))
            return problem_set(problem, "the weight of '%s' must be a number from %g to %g",
                               goal->state, WEIGHT_LEAST, WEIGHT_MOST);
        word = next_word(words);
    }
    if (word)
        return problem_set(problem,
                           "unexpected '%.64s' in the goal for '%s': only 'weight NUMBER' may "
                           "follow, and a comma separates goals",
                           word, goal->state);
    return 0;
}

static int add_goal(char *clause, const char *const *states, size_t state_count,
                    struct goals *goals, struct problem *problem)
{
    struct words words = {0};
    const char *word = strtok_r(clause, SPACES, &words.rest);
    if (!word)
        return 0;
    int state = name_choose("state", word, states, state_count, problem);
    if (state < 0)
        return -1;
    for (size_t i = 0; i < goals->count; i++)
        if (strcmp(goals->items[i].state, states[state]) == 0)
            return problem_set(problem, "'%s' has two goals", states[state]);
    if (goals->count == GOALS_MOST)
        return problem_set(problem, "more than the limit of %d goals", GOALS_MOST);
    struct goal *goal = &goals->items[goals->count++];
    snprintf(goal->state, sizeof goal->state, "%s", states[state]);
    return read_aim(&words, goal, problem) || read_weight(&words, goal, problem) ? -1 : 0;
}

static bool says_none(const char *text)
{
    text += strspn(text, SPACES);
    return strncasecmp(text, "none", 4) == 0 && !text[4 + strspn(text + 4, SPACES)];
}

int goals_parse(const char *text, const char *const *states, size_t state_count,
                struct goals *goals, struct problem *problem)
{
    struct goals parsed = {0};
    char copy[GOAL_TEXT_SIZE], *rest;
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return problem_set(problem, "the goal is longer than the limit of %zu bytes",
                           sizeof copy - 1);
    /* A goal pasted from a document may have no-break spaces. */
    for (char *space = copy; (space = strstr(space, "\xc2\xa0"));)
        space[0] = space[1] = ' ';
    if (!says_none(copy)) {
        for (char *clause = strtok_r(copy, ",;", &rest); clause;
             clause = strtok_r(NULL, ",;", &rest))
            if (add_goal(clause, states, state_count, &parsed, problem))
                return -1;
        if (parsed.count == 0)
            return problem_set(problem, "the goal is empty: " FORMS ", or 'none'");
    }
    goals_format(&parsed, copy);
    if (strlen(copy) == sizeof copy - 1)
        return problem_set(problem, "the goal is longer than the limit of %zu bytes",
                           sizeof copy - 2);
    *goals = parsed;
    return 0;
}

static void append(char text[GOAL_TEXT_SIZE], const char *more)
{
    strncat(text, more, GOAL_TEXT_SIZE - 1 - strlen(text));
}

static void append_number(char text[GOAL_TEXT_SIZE], const char *before, double number)
{
    char digits[DECIMAL_SIZE];
    append(text, before);
    append(text, decimal_write(number, digits));
}

void goals_format(const struct goals *goals, char text[GOAL_TEXT_SIZE])
{
    snprintf(text, GOAL_TEXT_SIZE, "%s", goals->count ? "" : "none");
    for (size_t i = 0; i < goals->count; i++) {
        const struct goal *goal = &goals->items[i];
        const struct curve *curve = &goal->curve;
        append(text, i ? ", " : "");
        append(text, goal->state);
        append(text, " ");
        append(text, curve->count ? "follow" : aim_words[goal->aim]);
        for (size_t k = 0; k < curve->count; k++) {
            append_number(text, " ", curve->points[k].time);
            append_number(text, ":", curve->points[k].level);
        }
        if (curve->repeat_s > 0)
            append_number(text, " repeat ", curve->repeat_s);
        if (goal->aim == AIM_HOLD && !curve->count)
            append_number(text, " ", goal->level);
        if (goal->weight != 1)
            append_number(text, " weight ", goal->weight);
    }
}

double goal_level(const struct goal *goal, double elapsed_s)
{
    const struct curve *curve = &goal->curve;
    if (!curve->count)
        return goal->level;
    double time = curve->repeat_s > 0 ? fmod(elapsed_s, curve->repeat_s) : elapsed_s;
    size_t next = 0;
    while (next < curve->count && curve->points[next].time <= time)
        next++;
    struct curve_point from = curve->points[next ? next - 1 : 0];
    if (next == 0 || (next == curve->count && curve->repeat_s == 0))
        return from.level;
    struct curve_point to = next < curve->count
                                ? curve->points[next]
                                : (struct curve_point){curve->repeat_s, curve->points[0].level};
    return from.level + (to.level - from.level) * (time - from.time) / (to.time - from.time);
}
