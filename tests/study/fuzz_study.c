#include <math.h>
#include <stdlib.h>

#include "daemon/lib/study/file.h"
#include "model/base/memory.h"
#include "proto/messages/step_message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Any file that is accepted must give a message for every step. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_format("%.*s", (int)size, (const char *)data);
    struct problem problem;
    struct study *study = study_parse("fuzz", text, &problem);
    for (size_t index = 0; study && index <= procedure_step_count(&study->procedure); index++) {
        json_t *message = step_message(&(struct step_view){.study = study,
                                                           .enrolled = true,
                                                           .slot = size % 3,
                                                           .index = index,
                                                           .remaining_s = NAN});
        if (!message)
            abort();
        json_decref(message);
    }
    study_free(study);
    free(text);
    return 0;
}
