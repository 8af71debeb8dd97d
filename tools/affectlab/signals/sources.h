/* What the commands that study events share: samples from a file or a stored session, played
 * through the same engine as a station's. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>

#include "model/engine/engine.h"

/* One that describes no windows by itself. With `tension`, it has that shipped model. Or NULL. */
struct engine *signals_engine(bool tension, struct problem *problem);
/* The body's part of tension, from 0 to 1; NaN without it. */
double update_tension(const struct update *update);

/* The sessions of some databases that have signals, and events or ratings. Starts zeroed. */
struct event_sessions {
    const json_t *paths;
    sqlite3 **databases;
    /* Per participant, a list of {session, simulated}. One that was merged into two databases is
     * listed once. */
    json_t *participants;
    bool all_have_emg;
};

/* Close it even after a failure. */
int event_sessions_open(struct event_sessions *sessions, const json_t *paths,
                        struct problem *problem);
void event_sessions_close(struct event_sessions *sessions);

/* `session` is one of those listed. */
sqlite3 *event_session_database(const struct event_sessions *sessions, const json_t *session);
/* {time, name} of what happened to the player, less the bookkeeping; or NULL. */
json_t *event_session_events(const struct event_sessions *sessions, const json_t *session,
                             struct problem *problem);
int event_session_play(const struct event_sessions *sessions, const json_t *session,
                       struct engine *engine, engine_listener *listener, void *context,
                       struct problem *problem);
/* Puts its file and number before the problem, and returns -1. */
int event_session_blame(const struct event_sessions *sessions, const json_t *session,
                        struct problem *problem);
