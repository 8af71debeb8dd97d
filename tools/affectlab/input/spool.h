/* Samples in temporary files, one for each channel: so channels may come in any order and come back
 * merged by time, while memory stays flat. */
#pragma once

#include "model/base/problem.h"
#include "model/signal/sample.h"

struct spooled_sample {
    struct sample sample;
    double raw[CHANNEL_COUNT]; /* the file's number, where it had to be converted; else NaN */
    double arrival;            /* the file's time, where it had to be smoothed; else NaN */
};

/* A sample with nothing in it. */
struct spooled_sample spooled_blank(double time);

struct spool;

struct spool *spool_create(void);
void spool_destroy(struct spool *spool);
/* Each channel's times must rise. */
int spool_add(struct spool *spool, const struct spooled_sample *sample, struct problem *problem);
/* Ends the adding, or a reading. */
int spool_rewind(struct spool *spool, struct problem *problem);
/* 1, 0 at the end, or -1. */
int spool_next(struct spool *spool, struct spooled_sample *sample, struct problem *problem);

/* A file in TMPDIR that has no name: its descriptor, or -1. */
int scratch_open(struct problem *problem);
/* Reports errno as such a file's, and returns -1. */
int scratch_fail(struct problem *problem);
