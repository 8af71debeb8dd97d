/* Shimodaira's multiscale bootstrap, as in pvclust: how firmly the rows support each merge. */
#pragma once

#include <stdint.h>

#include "model/analysis/cluster/distances.h"
#include "model/analysis/cluster/tree.h"

#define SCALES_MOST 10

struct scales {
    size_t count;
    size_t size[SCALES_MOST];  /* rows drawn */
    double ratio[SCALES_MOST]; /* to the rows that there are */
};

struct support {
    unsigned hits[SCALES_MOST]; /* draws whose tree held exactly these players together */
    double au, bp, au_error;    /* NaN with fewer than three scales */
};

/* From 0.5 to 1.4 times the rows, less repeats. */
struct scales bootstrap_scales(size_t rows);
/* Fills in `au`, `bp` and `au_error` from `hits`. */
void bootstrap_fit(const struct scales *scales, size_t draws, struct support *support);
/* One for each merge, from `draws` draws at each scale. Free it. */
struct support *bootstrap_run(const struct distances *distances, const struct merge *merges,
                              enum linkage linkage, size_t draws, uint64_t seed, int threads);
