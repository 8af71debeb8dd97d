/* Plays a recording through an engine, for the commands that print what it makes of it. */
#pragma once

#include "model/engine/engine.h"
#include "proto/files/table_writer.h"
#include "tools/affectlab/input/input.h"

#define PLAY_TABLES_MOST 4

/* A kind of table. `put_header` leaves its row open. */
struct listing {
    void (*put_header)(struct table_writer *out);
    void (*put_rows)(struct table_writer *out, struct engine *engine,
                     const struct body_update *update);
};

extern const struct listing beat_listing, quality_listing, response_listing;

struct play {
    double window_s; /* the longest that a listing asks for; or 0 */
    bool with_tension;
    /* The first is printed. Each of the others is written if it has a path. */
    struct play_table {
        const struct listing *listing;
        const char *path;
        struct table_writer out;
    } tables[PLAY_TABLES_MOST];
    struct engine *engine;
};

/* Returns the exit status. */
int play_recording(struct play *play, const char *path);
/* To the microsecond, however large it is. */
void play_put_time(struct table_writer *out, double time);
