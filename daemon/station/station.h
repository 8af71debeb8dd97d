/* One player's seat: a source, an engine and the session being recorded. This is the part that
 * request handlers and services use. Times are the session's unless named `clock`. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>
#include <stdbool.h>

#include "daemon/lib/config/config.h"
#include "model/engine/engine.h"
#include "proto/messages/camera_message.h"

struct station;

struct session {
    long number;       /* 0 while nothing is recorded */
    long previous;     /* the interrupted session that this one carries on, or 0 */
    char *participant; /* or NULL */
    bool in_study;
};

struct event {
    double time;
    const char *name;
    double value;       /* or NaN */
    const json_t *data; /* or NULL */
    const char *origin; /* game, operator, study or daemon */
};

struct trial {
    long session, number;
    char *name; /* or NULL */
    double start_time;
    bool open, spoiled;
    bool missed; /* spoiled by the recording, not by the game */
};

const struct station_config *station_config(const struct station *station);
const struct session *station_session(const struct station *station);
struct engine *station_engine(struct station *station);
struct uv_loop_s *station_loop(const struct station *station);
bool station_online(const struct station *station);
double station_now(const struct station *station);
/* The daemon's clock at a session time. */
double station_clock_at(const struct station *station, double time);

/* Ends any session, forgets the player and begins another. Both texts may be NULL. */
void station_start_session(struct station *station, const char *participant, const char *notes);
void station_stop_session(struct station *station);

/* Applies and stores a change (see proto/change/change.h). Takes over `value`. */
int station_change(struct station *station, const char *kind, json_t *value, const char *origin,
                   struct problem *problem);
/* Until the session ends, only the study sets trials, goal and fixed camera. */
void station_join_study(struct station *station);
/* While blinded, camera messages say `adapting` whatever the arm and carry no reason or
 * estimates, and games can neither read estimates nor alter ranges. */
void station_blind(struct station *station, bool blinded);
bool station_blinded(const struct station *station);
/* Whether games may see estimates: publish_estimates is on and no blinded trial runs. */
bool station_shares_estimates(const struct station *station);
/* Sets one more number in camera messages, sent on the same terms as estimates. Its key must
 * outlive the station. */
void station_share(struct station *station, struct shared_number number);

/* Each needs a session. */
void station_record_event(struct station *station, const struct event *event);
/* Spoils a trial that is still open. Texts and `data` may be NULL. */
const struct trial *station_start_trial(struct station *station, double time, const char *name,
                                        const char *condition, const json_t *data);
/* Ends the open trial: complete when `spoiled_because` is NULL. `data` is merged into its own. */
void station_end_trial(struct station *station, double time, const char *spoiled_because,
                       const json_t *data);
/* The newest, open or not; NULL before the first. */
const struct trial *station_trial(const struct station *station);

/* Publishes "TOPIC/STATION {...}" on the monitor endpoint, adding v and session. Takes over
 * `message`. Check station_watched first, to save building it. */
void station_monitor(struct station *station, const char *topic, json_t *message);
bool station_watched(const struct station *station);
/* Raises, rewords or (with NULL) clears a named alarm. It is logged, stored and shown. */
void station_alarm(struct station *station, const char *name, const char *message);

/* Queues a statement for the database, as for database_run. Statements run in order, and all
 * those of one turn of the loop are committed together. `sql` must be a literal. */
void station_write(struct station *station, const char *sql, json_t *parameters);
/* The same, then calls `done` on the loop with the rows (borrowed), or NULL if it failed. */
void station_query(struct station *station, const char *sql, json_t *parameters,
                   void (*done)(void *context, const json_t *rows), void *context);
