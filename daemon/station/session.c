/* Beginning and ending sessions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/station/inside.h"
#include "model/base/memory.h"

/* A whole number of grid steps after the old origin, so that input on the grid stays on it. */
static void restart_timeline(struct station *station)
{
    struct timeline *timeline = &station->timeline;
    double origin = timeline->origin;
    if (!isnan(origin))
        origin += (floor(station_now(station) * GRID_RATE_HZ) + 1) / GRID_RATE_HZ;
    *timeline = (struct timeline){origin, monotonic_now(), NAN, timeline->last_clock};
}

void station_end_session(struct station *station, const char *ended_by)
{
    if (!station->session.number)
        return;
    double now = strcmp(ended_by, "source") == 0 ? fmax(station->timeline.last_time, 0)
                                                 : station_now(station);
    const struct trial *trial = station_trial(station);
    if (trial && trial->open)
        station_end_trial(station, now, SPOILED_BY_SESSION_END, NULL);
    station_close_gaps(station, now);
    rows_end_session(&station->rows, now, "closed", ended_by);
    storage_commit(station->around->storage, NULL, NULL);
    log_info("%s: session %ld ended after %.1f s", station->name, station->session.number, now);

    station->earlier = (struct earlier_session){station->session.number,
                                                station_clock_at(station, 0), monotonic_now()};
    free(station->session.participant);
    free(station->notes);
    station->notes = NULL;
    station->blinded = false;
    station->session = (struct session){0};
}

static double wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void station_link_session(struct station *station, long previous, const char *participant,
                          const char *notes)
{
    struct storage *storage = station->around->storage;
    restart_timeline(station);
    station->record_when_needed = false;
    station->session =
        (struct session){storage_new_session(storage), previous, text_copy(participant)};
    station->notes = text_copy(notes);
    if (!previous)
        station->first_session = station->session.number;

    char *config = config_text_to_store(station->around->config);
    json_t *device = source_describe(station->source);
    struct session_facts facts = {
        .station = station->name,
        .participant = participant,
        .notes = notes,
        .driver = source_settings_driver(station->config->source),
        .config = config,
        .boot_id = station->around->boot_id,
        .device = device,
        .started = wall_clock(),
        .clock_origin = station_clock_at(station, 0),
        .previous = previous,
        .simulated = source_settings_simulated(station->config->source),
    };
    station->rows = rows_begin_session(storage_batch(storage), station->session.number, &facts);
    json_decref(device);
    free(config);
    storage_commit(storage, NULL, NULL);
    log_info("%s: recording session %ld%s", station->name, station->session.number,
             facts.simulated ? " (simulated)" : "");

    station_forget_player(station);
    station_alarm(station, "baseline", NULL);
    TELL_SERVICES(station, session);
}

void station_start_session(struct station *station, const char *participant, const char *notes)
{
    /* The texts may be the old session's own. */
    char *code = text_copy(participant), *remarks = text_copy(notes);
    station_end_session(station, "operator");
    station_forget_trials(station);
    station_link_session(station, 0, code, remarks);
    free(code);
    free(remarks);
}

void station_record_if_due(struct station *station)
{
    if (station->record_when_needed)
        station_link_session(station, 0, NULL, NULL);
}

void station_stop_session(struct station *station)
{
    station_end_session(station, "operator");
    station->record_when_needed = false;
    station_forget_trials(station);
    restart_timeline(station);
    station_forget_player(station);
    station_alarm(station, "baseline", NULL);
    TELL_SERVICES(station, session);
}
