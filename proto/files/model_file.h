/* Model files: a perceptron as JSON (docs/models.md). Numbers survive the round trip exactly. */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "model/estimate/perceptron.h"

#define MODEL_FORMAT_VERSION 1
#define MODEL_FILE_MOST_BYTES (1 << 20)

enum model_use {
    MODEL_LIVE,  /* every input must be a feature, a control or a game's input */
    MODEL_TABLE, /* an input may name any column */
};

/* `provenance` is any JSON, or NULL; it is taken over. Write the result with json_file_write. */
json_t *model_to_json(const struct perceptron *model, json_t *provenance);
/* NULL on failure. */
struct perceptron *model_from_json(const json_t *value, enum model_use use,
                                   struct problem *problem);
/* The same for a `value` parsed from `text`, so that a failure names the line. The model may name
 * only the `allowed` controls; with NULL, any. */
struct perceptron *model_from_parsed(const char *path, const char *text, const json_t *value,
                                     enum model_use use, const struct controls *allowed,
                                     struct problem *problem);
/* The file's JSON, which model_from_json is known to accept; or NULL, with file, line and cause. */
json_t *model_file_read(const char *path, enum model_use use, struct problem *problem);
/* The same for a live model, which may name only those controls; with NULL, any. */
json_t *model_file_read_for(const char *path, const struct controls *controls,
                            struct problem *problem);
/* The same from a file's bytes, which have a NUL after them. */
json_t *model_text_read(const char *path, const char *text, size_t size, enum model_use use,
                        struct problem *problem);
