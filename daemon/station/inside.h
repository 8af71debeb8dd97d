/* A station's state, for the files of this folder and the core's own requests. Services use only
 * station.h. */
#pragma once

#include <uv.h>

#include "daemon/gateway/supervisor.h"
#include "daemon/lib/store/rows.h"
#include "daemon/sources/source.h"
#include "daemon/station/services.h"
#include "daemon/station/storage.h"
#include "proto/messages/camera_message.h"

#define SHARED_NUMBERS_MOST 8

#define SPOILED_BY_CRASH "affectd was interrupted"
#define SPOILED_BY_SESSION_END "the session ended"
#define SPOILED_BY_LATE_RECORDING "it began before the recording did"

/* What all stations have in common. */
struct station_shared {
    uv_loop_t *loop;
    struct storage *storage;
    struct supervisor *gateway;
    const struct config *config;
    char boot_id[40];
};

/* Sample times count from `origin` on the source's timeline, with or without a session. */
struct timeline {
    double origin;      /* NaN until the source has delivered, and so has a timeline */
    double begun_clock; /* the daemon's clock at time 0 */
    double last_time;   /* of the newest sample; NaN before the first */
    double last_clock;  /* when that arrived */
    double gap_end;     /* of the last gap stored */
    long sample_count;
    bool gap_open; /* the newest gap stored is still going on, and will be replaced */
};

/* A session before this one, which a late request may still belong to. */
struct earlier_session {
    long number;
    double begun_clock, ended_clock;
};

struct station {
    const struct station_shared *around;
    const struct station_config *config;
    char name[NAME_SIZE];
    struct source *source;
    struct engine *engine;
    struct timeline timeline;
    bool online, source_ended;
    char *offline_reason;

    struct session session;
    struct session_rows rows;
    struct earlier_session earlier; /* the last, whose end may not be on disk yet */
    long first_session;             /* of those that this one carries on, or its own number */
    char *notes;
    bool record_when_needed; /* record = auto, and no session has begun yet */
    struct trial *trials;    /* of this session and those that it carries on */
    size_t trial_count, trial_capacity;
    double drop_start_time; /* of the samples that a full queue is costing */
    long dropped_count;

    json_t *game_ranges; /* outlive sessions; or NULL */
    bool blinded;
    double rest_seconds, rest_end_time; /* the latter NaN unless resting */
    bool pushing;
    json_t *deferred_changes; /* [kind, value, origin] of those asked for while pushing */

    char run[9];
    uint64_t seq;
    double published_clock, capture_end_clock;
    struct shared_number shared[SHARED_NUMBERS_MOST];
    size_t shared_count;
    json_t *alarms;
    int poor_signal_seconds;

    void *service_state[SERVICES_MOST];
};

#define TELL_SERVICES(station, hook, ...)                                                          \
    for (size_t service = 0; services[service]; service++)                                         \
        if ((station)->service_state[service] && services[service]->hook)                          \
    services[service]->hook((station)->service_state[service], ##__VA_ARGS__)

/* station.c. The config and settings must outlive the station, or its next reload. */
struct station *station_create(const struct station_shared *around,
                               const struct station_config *config,
                               const struct service_settings *settings);
/* The old config is still valid during this. Adds to the array `warnings`. */
void station_reload(struct station *station, const struct station_config *config,
                    const struct service_settings *settings, json_t *warnings);
/* Twice a second. */
void station_tick(struct station *station, bool whole_second);
/* Closes the source and the session. Destroy it once its queries have been answered. */
void station_close(struct station *station, const char *ended_by);
void station_destroy(struct station *station);
/* The time of a moment of the daemon's clock. */
double station_time_at(const struct station *station, double clock);
/* Makes the ranges now in use those of every later session. */
void station_keep_ranges(struct station *station);
/* A fresh engine, set up from the config and the game's ranges. */
void station_forget_player(struct station *station);

/* intake.c */
void station_open_source(struct station *station);
/* Stores any gap that is still going on at `time`. */
void station_close_gaps(struct station *station, double time);
/* Stores a long silence so far, so that a crash loses neither it nor how long the session ran. */
void station_note_silence(struct station *station);

/* session.c */
void station_record_if_due(struct station *station);
void station_end_session(struct station *station, const char *ended_by);
/* Begins a session that carries on `previous`, with the trials that the station holds. */
void station_link_session(struct station *station, long previous, const char *participant,
                          const char *notes);

/* resume.c: marks what a crash left open, and carries on the station's last session if it was cut
 * short only just now. */
void sessions_mark_interrupted(struct storage *storage);
void station_resume(struct station *station);
/* The ended session that a moment belongs to; its number is 0 if there is none. */
struct earlier_session station_earlier_session(struct station *station, double clock);

/* trials.c */
struct trial *station_add_trial(struct station *station, long session, long number,
                                const char *name, double start_time);
/* Complete when `spoiled_because` is NULL. */
void trial_settle(struct trial *trial, const char *spoiled_because);
void station_forget_trials(struct station *station);

/* publish.c. `update` is NULL for a message without a new sample. */
void station_publish_camera(struct station *station, const struct update *update);
void station_monitor_update(struct station *station, const struct update *update);
enum camera_state station_state(const struct station *station, const char **reason);
void monitor_publish(struct supervisor *gateway, const char *topic, json_t *message);

/* status.c */
json_t *station_describe(struct station *station);
