#include "tools/affectlab/learn/outputs.h"

#include <stdlib.h>

#include "model/analysis/learn/predict.h"
#include "model/base/memory.h"
#include "proto/files/output.h"

void outputs_start(struct outputs *outputs)
{
    static const char *const header[] = {"state", "id", "subject", "variant", "output", "outside"};
    *outputs = (struct outputs){0};
    outputs->writer.file = open_memstream(&outputs->text, &outputs->size);
    if (!outputs->writer.file)
        abort();
    table_put_names(&outputs->writer, header, COUNT_OF(header));
    table_end_row(&outputs->writer);
}

void outputs_add(struct outputs *outputs, const struct observations *observations,
                 const struct perceptron *model, const struct candidate *sources)
{
    for (size_t i = 0; i < observations->ids.count; i++) {
        const struct object *object = &observations->objects[i];
        if (object->exclusion)
            continue;
        const char *labels[] = {model->state, observations->ids.names[i],
                                object->participant == NOT_LISTED
                                    ? NULL
                                    : observations->participants.names[object->participant],
                                observations->variants.names[object->variant]};
        int outside;
        table_put_names(&outputs->writer, labels, COUNT_OF(labels));
        table_put_number(&outputs->writer, logistic(predict_sum(model, sources, i, &outside)));
        table_put_text(&outputs->writer, outside < 0 ? NULL : model->inputs[outside].name);
        table_end_row(&outputs->writer);
    }
}

int outputs_finish(struct outputs *outputs, const char *path, struct problem *problem)
{
    fclose(outputs->writer.file);
    int status = path ? output_write(path, outputs->text, outputs->size, problem) : 0;
    free(outputs->text);
    return status;
}
