#include "proto/files/model_file.h"

#include <stdlib.h>

#include "proto/json/file.h"

static json_t *read_text(const char *path, const char *text, size_t size, enum model_use use,
                         const struct controls *allowed, struct problem *problem)
{
    json_t *value = json_file_parse(path, text, size, problem);
    struct perceptron *model =
        value ? model_from_parsed(path, text, value, use, allowed, problem) : NULL;
    if (!model) {
        json_decref(value);
        return NULL;
    }
    perceptron_destroy(model);
    return value;
}

static json_t *read_file(const char *path, enum model_use use, const struct controls *allowed,
                         struct problem *problem)
{
    size_t size;
    char *text = file_read(path, MODEL_FILE_MOST_BYTES, &size, problem);
    json_t *value = text ? read_text(path, text, size, use, allowed, problem) : NULL;
    free(text);
    return value;
}

json_t *model_text_read(const char *path, const char *text, size_t size, enum model_use use,
                        struct problem *problem)
{
    return read_text(path, text, size, use, NULL, problem);
}

json_t *model_file_read(const char *path, enum model_use use, struct problem *problem)
{
    return read_file(path, use, NULL, problem);
}

json_t *model_file_read_for(const char *path, const struct controls *controls,
                            struct problem *problem)
{
    return read_file(path, MODEL_LIVE, controls, problem);
}
