/* Feeds the outlets that a station's `lsl_outlets` names. */
#include "daemon/station/service.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/log.h"
#include "daemon/lsl/outlet.h"
#include "daemon/lsl/source.h"
#include "daemon/lsl/wanted.h"
#include "model/base/memory.h"

#define SEPARATORS ", \t"
#define LATE_MOST_S 0.25

struct outlet_choice {
    bool wanted[OUTLET_KIND_COUNT];
};

struct outlets {
    struct station *station;
    struct outlet_choice choice;
    lsl_outlet of[OUTLET_KIND_COUNT];
    unsigned long layout[OUTLET_KIND_COUNT];
    char *driver;        /* as the open streams describe it */
    long marked_session; /* whose start has been marked, and not yet its end; or 0 */
    double origin;       /* the clock at session time 0; NaN before the first sample */
    bool withholding;
};

static int read_choice(const char *list, struct outlet_choice *choice, struct problem *problem)
{
    const char *names[OUTLET_KIND_COUNT + 1] = {[OUTLET_KIND_COUNT] = "all"};
    memcpy(names, outlet_kind_names, sizeof outlet_kind_names);
    char *words = text_copy(list), *rest;
    int index = problem_set(problem, "it names no outlet");
    for (char *word = strtok_r(words, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        index = name_choose("outlet", word, names, COUNT_OF(names), problem);
        if (index < 0)
            break;
        for (int kind = 0; kind < OUTLET_KIND_COUNT; kind++)
            choice->wanted[kind] |= index == kind || index == OUTLET_KIND_COUNT;
    }
    free(words);
    if (index < 0)
        return problem_prefix(problem, "write off, all, or any of signals, estimates, camera and "
                                       "markers: ");
    return 0;
}

static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    const char *key = key_wanting_lsl(config);
    if (key && liblsl_load(problem) < 0)
        return section_blame(config->section, key, problem);
    source_offer_kind(&lsl_kind);
    if (wants_inlet(config))
        log_warning("%s: driver = lsl is open to the network: anyone there can offer the stream "
                    "that it reads",
                    config->name);
    if (!wants_outlets(config))
        return 0;
    struct outlet_choice choice = {0};
    if (read_choice(config->lsl_outlets, &choice, problem) < 0)
        return section_blame(config->section, "lsl_outlets", problem);
    log_warning("%s: lsl_outlets = %s is open to the network: anyone there can read them, with no "
                "token and no encryption",
                config->name, config->lsl_outlets);
    *settings = memcpy(allocate(1, sizeof choice), &choice, sizeof choice);
    return 0;
}

static void close_outlet(struct outlets *outlets, enum outlet_kind kind)
{
    if (outlets->of[kind])
        outlet_close(outlets->station->shared->loop, outlets->of[kind]);
    outlets->of[kind] = NULL;
}

/* An outlet that is still right stays open, so that its recorders miss nothing. */
static void follow_choice(struct outlets *outlets)
{
    struct station *station = outlets->station;
    const struct update *latest = engine_latest(station->session.engine);
    bool failed = false;
    for (int kind = 0; kind < OUTLET_KIND_COUNT; kind++) {
        if (outlet_layout(kind, latest) != outlets->layout[kind])
            close_outlet(outlets, kind);
        outlets->layout[kind] = outlet_layout(kind, latest);
        if (!outlets->choice.wanted[kind] || (kind == OUTLET_ESTIMATES && !latest->estimate_count))
            close_outlet(outlets, kind);
        else if (!outlets->of[kind])
            failed |= !(outlets->of[kind] = outlet_open(kind, station->config, latest));
    }
    station_alarm(station, "lsl",
                  failed ? "liblsl could not open an outlet; the log says why. Reload to try again"
                         : NULL);
}

static void reload(void *state, const void *settings)
{
    struct outlets *outlets = state;
    const char *driver = source_settings_driver(outlets->station->config->source);
    if (outlets->driver && strcmp(outlets->driver, driver) != 0)
        for (int kind = 0; kind < OUTLET_KIND_COUNT; kind++)
            close_outlet(outlets, kind);
    free(outlets->driver);
    outlets->driver = text_copy(driver);
    outlets->choice =
        settings ? *(const struct outlet_choice *)settings : (struct outlet_choice){0};
    follow_choice(outlets);
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    (void)database;
    struct outlets *outlets = allocate(1, sizeof *outlets);
    outlets->station = station;
    outlets->origin = NAN;
    reload(outlets, settings);
    return outlets;
}

/* A sensor's origin stands still. That of sim and replay trembles with the lateness of their
 * timers, which the earliest reading leaves out. */
static void track_origin(struct outlets *outlets)
{
    double origin = station_clock_at(outlets->station, 0);
    if (!(origin >= outlets->origin && origin < outlets->origin + LATE_MOST_S))
        outlets->origin = origin;
}

static double stamp_at(const struct outlets *outlets, double time)
{
    return time +
           (isnan(outlets->origin) ? station_clock_at(outlets->station, 0) : outlets->origin);
}

/* A `clock` of 0 is now. */
static void mark(const struct outlets *outlets, const char *name, double value, double clock)
{
    if (!outlets->of[OUTLET_MARKERS])
        return;
    char *text = isnan(value) ? text_copy(name) : text_format("%s=%.15g", name, value);
    lsl.push_sample_strt(outlets->of[OUTLET_MARKERS], (const char *[]){text}, clock);
    free(text);
}

static void mark_session_end(struct outlets *outlets)
{
    if (outlets->marked_session)
        mark(outlets, "session_end", (double)outlets->marked_session, 0);
    outlets->marked_session = 0;
}

/* With the session's first sample or event, since only then is its origin settled. */
static void mark_session_start(struct outlets *outlets)
{
    long number = outlets->station->session.number;
    if (number && number != outlets->marked_session)
        mark(outlets, "session_start", (double)number, stamp_at(outlets, 0));
    outlets->marked_session = number;
}

static void destroy(void *state)
{
    struct outlets *outlets = state;
    mark_session_end(outlets);
    for (int kind = 0; kind < OUTLET_KIND_COUNT; kind++)
        close_outlet(outlets, kind);
    free(outlets->driver);
    free(outlets);
}

static void on_session(void *state)
{
    struct outlets *outlets = state;
    mark_session_end(outlets);
    outlets->origin = NAN;
    outlets->withholding &= outlets->station->session.previous != 0;
}

/* Where the camera stands after a blinded trial shows its arm too, so this lasts the session. */
static void notice_blinding(struct outlets *outlets)
{
    outlets->withholding |= outlets->station->session.blinded;
}

static void on_update(void *state, const struct update *update)
{
    struct outlets *outlets = state;
    notice_blinding(outlets);
    track_origin(outlets);
    mark_session_start(outlets);
    for (int kind = 0; kind < OUTLET_MARKERS; kind++) {
        if (outlets->choice.wanted[kind] && outlet_layout(kind, update) != outlets->layout[kind])
            follow_choice(outlets);
        if (!outlets->of[kind])
            continue;
        double values[OUTLET_CHANNELS_MOST];
        if (outlets->withholding && kind != OUTLET_SIGNALS)
            for (size_t i = 0; i < COUNT_OF(values); i++)
                values[i] = NAN;
        else
            outlet_values(kind, update, values);
        lsl.push_sample_dt(outlets->of[kind], values, stamp_at(outlets, update->time));
    }
}

/* An event's `data` stays off the network: it may hold notes about the participant. */
static void on_event(void *state, const struct event *event)
{
    struct outlets *outlets = state;
    notice_blinding(outlets);
    mark_session_start(outlets);
    mark(outlets, event->name, event->value, stamp_at(outlets, event->time));
}

static void describe(void *state, json_t *status)
{
    const struct outlets *outlets = state;
    const struct station_config *config = outlets->station->config;
    if (!wants_outlets(config))
        return;
    json_t *streams = json_object();
    for (int kind = 0; kind < OUTLET_KIND_COUNT; kind++)
        if (outlets->of[kind])
            json_object_set_new(streams, outlet_kind_names[kind],
                                outlet_describe(outlets->of[kind], kind, config));
    json_object_set_new(status, "lsl",
                        json_pack("{so sb}", "outlets", streams, "withheld", outlets->withholding));
}

const struct service lsl_service = {
    .load = load,
    .unload = free,
    .create = create,
    .reload = reload,
    .destroy = destroy,
    .session = on_session,
    .update = on_update,
    .event = on_event,
    .describe = describe,
};
