/* The file of --outputs: what each model gives for each trial. */
#pragma once

#include "proto/files/table_writer.h"
#include "tools/affectlab/learn/dataset.h"

#define OUTPUTS_OPTION(path)                                                                       \
    {                                                                                              \
        "outputs", 0, POPT_ARG_STRING, path, 0, "write each trial's output as CSV", "FILE"         \
    }

struct outputs {
    struct table_writer writer;
    char *text;
    size_t size;
};

void outputs_start(struct outputs *outputs);
void outputs_add(struct outputs *outputs, const struct observations *observations,
                 const struct perceptron *model, const struct candidate *sources);
/* Writes the file whole, unless `path` is NULL, and releases the rows. */
int outputs_finish(struct outputs *outputs, const char *path, struct problem *problem);
