/* One player's place: sensors, a session and a publisher. Read its fields freely, and alter them
 * through functions. Times are the session's unless named `clock`. */
#pragma once

#include "daemon/station/ended_sessions.h"
#include "daemon/station/publisher.h"
#include "daemon/station/sensors.h"
#include "daemon/station/setup.h"
#include "daemon/station/storage.h"

#define SERVICES_MOST 8

/* What each service has read for one station; NULL where that is nothing. */
struct service_settings {
    void *of[SERVICES_MOST];
};

/* What all stations have in common. */
struct station_shared {
    uv_loop_t *loop;
    struct storage *storage;
    struct supervisor *gateway;
    const struct config *config;
    const struct service *const *services; /* ends with NULL */
    char boot_id[40];
};

struct station {
    const struct station_shared *shared;
    const struct station_config *config;
    char name[NAME_SIZE];

    struct sensors sensors;
    struct session session;
    struct publisher publisher;
    struct station_setup setup;
    struct ended_sessions ended;
    double begun_clock; /* of the session */

    bool record_when_needed; /* record = auto, and no session has begun yet */
    bool stopped;            /* by the operator, which outlasts a restart */
    json_t *alarms;
    int poor_signal_seconds;
    void *service_state[SERVICES_MOST];
};

/* The config and settings must outlive the station, or its next reload. */
struct station *station_create(const struct station_shared *shared,
                               const struct station_config *config);
void station_start_services(struct station *station, const struct service_settings *settings);
/* The old config is still valid during this. Adds to the array `warnings`. */
void station_reload(struct station *station, const struct station_config *config,
                    const struct service_settings *settings, json_t *warnings);
/* Twice a second. */
void station_tick(struct station *station, bool whole_second);
/* The daemon did not run from `clock` until now. Its clock stood still for `suspended_s`. */
void station_note_pause(struct station *station, double clock, double suspended_s);
/* Closes the sensors and the session. Destroy it once its requests have been answered. */
void station_close(struct station *station, const char *ended_by);
void station_destroy(struct station *station);

double station_now(const struct station *station);
/* The daemon's clock at a session time. */
double station_clock_at(const struct station *station, double time);
/* The ended session that a moment belongs to. */
struct earlier_session station_earlier_session(const struct station *station, double clock);
/* The engine's state, unless the sensors say otherwise. */
enum camera_state station_state(const struct station *station, const char **reason);
/* Whether games may see estimates: publish_estimates is on and no blinded trial runs. */
bool station_shares_estimates(const struct station *station);

/* Ends any session, forgets the player and begins another. Both texts may be NULL. */
void station_start_session(struct station *station, const char *participant, const char *notes);
/* With none running, begins a session that carries on `previous`, unless that is 0. */
void station_begin_session(struct station *station, long previous, const char *participant,
                           const char *notes);
/* Begins the session that `record = auto` would begin with the first sample. */
void station_record_if_due(struct station *station);
/* It stays stopped until a session is started. */
void station_stop_session(struct station *station);

/* session_change, now. */
int station_change(struct station *station, const char *kind, json_t *value, const char *origin,
                   struct problem *problem);
/* Raises, rewords or (with NULL) clears a named alarm. It is logged, stored and shown. */
void station_alarm(struct station *station, const char *name, const char *message);
