#include "proto/json/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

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
