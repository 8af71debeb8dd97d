/* The ways of showing a study's epochs. */
#pragma once

#include "tools/affectlab/epochs/reading.h"

/* Tidy CSV: a row for each kind of event, signal, timing and time. */
void epochs_write_curves(const struct epoch_study *study, FILE *file);
json_t *epochs_to_json(const struct epoch_study *study);
int epochs_write_report(const struct epoch_study *study, const char *path, struct problem *problem);
