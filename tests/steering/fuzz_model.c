/* Any model that is accepted is written back as one that reads the same. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/files/model_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static json_t *rewrite(const json_t *value, enum model_use use)
{
    struct problem problem;
    struct perceptron *model = model_from_json(value, use, &problem);
    if (!model)
        abort();
    json_t *written = model_to_json(model, NULL);
    perceptron_destroy(model);
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), bytes, size);
    enum model_use use = size % 2 ? MODEL_LIVE : MODEL_TABLE;
    struct problem problem;
    json_t *value = model_text_read("model.json", text, size, use, &problem);
    if (value) {
        json_t *once = rewrite(value, use), *twice = rewrite(once, use);
        if (!json_equal(once, twice))
            abort();
        json_decref(once);
        json_decref(twice);
    }
    json_decref(value);
    free(text);
    return 0;
}
