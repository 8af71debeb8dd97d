/* Plays a recording through an engine, for the commands that print what it makes of it. */
#pragma once

#include "model/engine/engine.h"
#include "proto/files/table_writer.h"
#include "tools/affectlab/input/input.h"

struct play {
    double window_s; /* the longest that `on_update` asks for; or 0 */
    bool with_tension;
    void (*on_header)(struct play *play);
    body_listener *on_update; /* its context is the play */
    struct engine *engine;
    struct table_writer out;
};

/* Returns the exit status. */
int play_recording(struct play *play, const char *path);
/* To the microsecond, however large it is. */
void play_put_time(struct play *play, double time);
