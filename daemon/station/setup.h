/* What a station's engine is set up with: the config, and over it the controls of the game. Times
 * are the session's. */
#pragma once

#include "daemon/lib/config/config.h"
#include "daemon/lib/session/session.h"

/* Starts zeroed. */
struct station_setup {
    json_t *game_controls; /* a game's ranges, which outlive sessions; or NULL */
    bool declared;         /* they are its whole set of controls */
    json_t *pending;       /* what reloads have changed and the engine has yet to get; or NULL */
};

/* For an engine that has just been made anew. */
void station_setup_begin(struct station_setup *setup, struct session *session, double time,
                         const struct station_config *config);
/* Makes the engine's ranges those of every later session; once `declared`, its controls too. */
void station_setup_keep(struct station_setup *setup, const struct engine *engine, bool declared);
/* Notes only what the file changed, so that a goal set by request survives a new model. */
void station_setup_reload(struct station_setup *setup, const struct station_config *old,
                          const struct station_config *config);
/* Applies what is pending, unless a study's game is running. `warnings` is an array, or NULL. */
void station_setup_apply(struct station_setup *setup, struct session *session, double time,
                         const struct station_config *config, json_t *warnings);
void station_setup_release(struct station_setup *setup);
