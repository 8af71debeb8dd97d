/* Simulated players go through a study, from waveforms to answers, with the daemon's own engine,
 * runner and rows, as fast as the processor allows. */
#pragma once

#include <stdint.h>

#include "model/base/problem.h"
#include "proto/files/study.h"

struct simulation {
    const struct study *study;
    const json_t *setup; /* the station's `setup` change */
    uint64_t seed;
    bool ignore_camera;
    char *const *effects; /* such as "fog=0.3", ending with NULL; or NULL */
};

/* Fills every free slot, after any pilot. Returns how many took part, or -1. */
long simulation_run(const struct simulation *simulation, const char *database_path,
                    struct problem *problem);
