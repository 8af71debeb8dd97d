/* Recordings of each kind, as waveforms. */
#pragma once

#include "model/engine/engine.h"
#include "tools/affectlab/cluster/cohort.h"

/* Adds what the file's header shows to `contents`. `dimensions` is the list asked for, or NULL. */
int waveform_survey(const char *path, const json_t *dimensions, struct contents *contents,
                    struct problem *problem);
int waveform_read(const char *path, const struct clusters *clusters, struct waveform *waveform,
                  struct problem *problem);

/* An engine's listener, which adds its levels to the waveform that is `context`. */
void waveform_listen(void *context, const struct update *update);
