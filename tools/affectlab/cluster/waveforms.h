/* Recordings of each kind, as the points of a take. */
#pragma once

#include "tools/affectlab/cluster/cohort.h"

/* Adds what the file's header shows to `offer`. `dimensions` is the list asked for, or NULL. */
int waveform_survey(const char *path, const json_t *dimensions, struct offer *offer,
                    struct problem *problem);
int waveform_read(const char *path, const struct clusters *outline, struct take *take,
                  struct problem *problem);

/* As input_next. */
typedef int sample_reader(void *source, struct sample *sample, struct problem *problem);
/* Raw samples, through the same body and meter as a station's. */
int waveform_play(sample_reader *next, void *source, struct take *take, struct problem *problem);
