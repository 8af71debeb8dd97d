/* Plays samples that exist in advance, at any speed, in slices that keep the loop responsive. */
#pragma once

#include "daemon/sources/source_kind.h"

struct pacer {
    struct source source;
    /* Gives the next reading, on any timeline that rises: 1, 0 at the end, or -1. */
    int (*next)(struct pacer *pacer, struct reading *reading, struct gap *gap,
                struct problem *problem);
    double speed;
    double head_start_s; /* of signal, which is due at once */

    uv_timer_t timer;
    uv_idle_t idle; /* runs while samples are overdue */
    int open_handles;
    bool started, pending, over;
    struct reading reading; /* the next to go out, on the source's timeline */
    struct gap gap;
    double first_time, origin;    /* the first reading's own time, and what it becomes */
    double mark_time, mark_clock; /* samples are due from this moment of both timelines */
    double last_time, last_clock; /* of the newest sample to go out */
};

/* Set the first three fields after `source`, then call this. */
void pacer_start(struct pacer *pacer, uv_loop_t *loop);
/* Frees the source later; release whatever else it owns now. */
void pacer_close(struct pacer *pacer);
double pacer_time_at(const struct source *source, double clock);
double pacer_next_time(const struct source *source);
