#include "proto/json/file.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define READ_STEP 65536

const char *skip_byte_order_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

char *file_read(const char *path, size_t most_bytes, size_t *size, struct problem *problem)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        problem_set(problem, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char *bytes = NULL;
    size_t capacity = 0, length = 0, got;
    do {
        bytes = reserve(bytes, &capacity, length + READ_STEP + 1, 1);
        got = fread(bytes + length, 1, READ_STEP, file);
        length += got;
    } while (got == READ_STEP && length <= most_bytes);
    int failed = 0;
    if (ferror(file))
        failed = problem_set(problem, "%s: %s", path, strerror(errno));
    else if (length > most_bytes)
        failed = problem_set(problem, "%s: larger than the limit of %zu bytes", path, most_bytes);
    fclose(file);
    if (failed) {
        free(bytes);
        return NULL;
    }
    bytes[length] = '\0';
    const char *start = skip_byte_order_mark(bytes);
    *size = length - (size_t)(start - bytes);
    memmove(bytes, start, *size + 1);
    return bytes;
}

json_t *json_file_parse(const char *path, const char *text, size_t size, struct problem *problem)
{
    json_error_t error;
    json_t *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        problem_set(problem, "%s:%d: %s", path, error.line, error.text);
    return value;
}

json_t *json_file_read(const char *path, size_t most_bytes, struct problem *problem)
{
    size_t size;
    char *text = file_read(path, most_bytes, &size, problem);
    json_t *value = text ? json_file_parse(path, text, size, problem) : NULL;
    free(text);
    return value;
}

static bool is_database(const char *path)
{
    struct stat status;
    char start[16] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    return strcmp(start, "SQLite format 3") == 0;
}

int refuse_database_as_output(const char *path, struct problem *problem)
{
    static const char *const companions[] = {"-wal", "-shm", "-journal", "-unsaved", "-lost"};
    if (is_database(path))
        return problem_set(problem, "%s is a database, and will not be overwritten", path);
    char *real = realpath(path, NULL), *stem = real ? real : text_copy(path);
    char *suffix = strrchr(stem, '-');
    int result = 0;
    if (suffix && name_find(suffix, companions, COUNT_OF(companions)) >= 0) {
        *suffix = '\0';
        if (is_database(stem))
            result = problem_set(problem,
                                 "%s is part of the database %s, and will not be "
                                 "overwritten",
                                 path, stem);
    }
    free(stem);
    return result;
}
