/* From the source's callbacks to the engine, the database and the gateway. */
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/station/inside.h"
#include "model/base/memory.h"
#include "proto/files/capture.h"

/* A session's first sample may be this late without it being a gap. */
#define GAP_LEAST_S 1.0
#define LONG_SILENCE_S 5.0

static bool is_storing(const struct station *station)
{
    return station->session.number && !station->dropped_count;
}

static void withdraw_open_gap(struct station *station)
{
    if (station->timeline.gap_open)
        station_write(
            station,
            "DELETE FROM gaps WHERE rowid = (SELECT max(rowid) FROM gaps WHERE session = ?)",
            json_pack("[I]", (json_int_t)station->session.number));
    station->timeline.gap_open = false;
}

static void store_gap(struct station *station, double start, double end, long lost,
                      const char *reason)
{
    if (!station->session.number || !(end > 0))
        return;
    withdraw_open_gap(station);
    rows_add_gap(&station->rows, fmax(start, 0), end, start < 0 ? -1 : lost, reason);
    station->timeline.gap_end = end;
}

static void end_dropping(struct station *station, double time)
{
    if (station->dropped_count)
        store_gap(station, station->drop_start_time, time, station->dropped_count,
                  "the database could not be written and the queue was full");
    station->dropped_count = 0;
}

static double silent_since(const struct station *station)
{
    return fmax(fmax(station->timeline.last_time, station->timeline.gap_end), 0);
}

static const char *silence_reason(const struct station *station)
{
    return station->offline_reason ? station->offline_reason : "no samples arrived";
}

void station_note_silence(struct station *station)
{
    double since = silent_since(station), now = station_now(station);
    if (!station->session.number || now - since < LONG_SILENCE_S ||
        storage_full(station->around->storage))
        return;
    withdraw_open_gap(station);
    rows_add_gap(&station->rows, since, now, -1, silence_reason(station));
    station->timeline.gap_open = true;
}

void station_close_gaps(struct station *station, double time)
{
    double since = silent_since(station);
    withdraw_open_gap(station);
    end_dropping(station, time);
    if (time - since > GAP_LEAST_S && !station->source_ended)
        store_gap(station, since, time, -1, silence_reason(station));
}

static void store_sample(struct station *station, const struct sample *sample,
                         const struct reading *reading)
{
    if (!station->session.number)
        return;
    if (storage_full(station->around->storage)) {
        if (station->dropped_count++ == 0)
            station->drop_start_time = fmax(station->rows.last_sample_time, 0);
        storage_count_lost_sample(station->around->storage);
        return;
    }
    end_dropping(station, sample->time);
    rows_add_sample(&station->rows, sample, reading->arrival - station->timeline.origin,
                    reading->raw);
}

static void on_update(void *context, const struct update *update)
{
    struct station *station = context;
    station_publish_camera(station, update);
    source_show_camera(station->source, &update->camera);
    if (is_storing(station))
        rows_add_update(&station->rows, update, engine_body(station->engine));
    TELL_SERVICES(station, update, update);
    if (station_watched(station))
        station_monitor_update(station, update);
}

static void apply_deferred_changes(struct station *station)
{
    size_t index;
    json_t *change;
    struct problem problem;
    json_array_foreach (station->deferred_changes, index, change)
        if (station_change(station, json_string_value(json_array_get(change, 0)),
                           json_incref(json_array_get(change, 1)),
                           json_string_value(json_array_get(change, 2)), &problem) < 0)
            log_error("%s: %s", station->name, problem.text);
    json_array_clear(station->deferred_changes);
}

static void end_rest(struct station *station)
{
    struct problem problem;
    station->rest_end_time = NAN;
    bool failed =
        station_change(station, "rest", json_pack("{s:f}", "seconds", station->rest_seconds),
                       "operator", &problem) < 0;
    if (failed)
        problem_prefix(&problem, "the rest gave no baseline, so take it again: ");
    station_alarm(station, "baseline", failed ? problem.text : NULL);
}

/* A source's first sample shows how its timeline lies against the session's. */
static void place_origin(struct station *station, double first_time)
{
    struct timeline *timeline = &station->timeline;
    double clock = monotonic_now();
    double elapsed =
        clock - timeline->begun_clock - (source_time_at(station->source, clock) - first_time);
    timeline->origin = first_time - fmax(round(elapsed * GRID_RATE_HZ), 0) / GRID_RATE_HZ;
}

static void note_first_sample(struct station *station, double time)
{
    if (!station->session.number)
        return;
    station_close_gaps(station, time);
    station_write(station, "UPDATE sessions SET device = ?, clock_origin = ? WHERE session = ?",
                  json_pack("[o, f, I]", source_describe(station->source),
                            station_clock_at(station, 0), (json_int_t)station->session.number));
}

static void on_reading(void *context, const struct reading *reading)
{
    struct station *station = context;
    struct timeline *timeline = &station->timeline;
    if (station->record_when_needed) {
        station_record_if_due(station);
        timeline->origin = reading->sample.time;
    }
    if (isnan(timeline->origin))
        place_origin(station, reading->sample.time);

    struct sample sample = reading->sample;
    sample.time -= timeline->origin;
    /* Taken before this session began, and so perhaps from someone else's hand. */
    if (sample.time < 0 || sample.time <= timeline->last_time)
        return;
    if (timeline->sample_count++ == 0)
        note_first_sample(station, sample.time);
    withdraw_open_gap(station);
    timeline->last_time = sample.time;
    timeline->last_clock = monotonic_now();
    store_sample(station, &sample, reading);

    station->pushing = true;
    TELL_SERVICES(station, sample, &sample);
    engine_push(station->engine, &sample, on_update, station);
    station->pushing = false;
    apply_deferred_changes(station);
    if (sample.time >= station->rest_end_time)
        end_rest(station);
}

static void on_gap(void *context, double start, double end, long lost, const char *reason)
{
    struct station *station = context;
    double origin = station->timeline.origin;
    store_gap(station, start - origin, end - origin, lost, reason);
}

static void on_link(void *context, bool online, const char *reason)
{
    struct station *station = context;
    if (online && !station->online)
        log_info("%s: online", station->name);
    station->online = online;
    if (!online) {
        free(station->offline_reason);
        station->offline_reason = text_copy(reason ? reason : "no sensor");
        station_publish_camera(station, NULL);
    }
    station_alarm(station, "sensor",
                  online || station->source_ended ? NULL : station->offline_reason);
}

static void on_bytes(void *context, double time, bool written, const uint8_t *bytes, size_t size)
{
    struct station *station = context;
    if (!station->capture_end_clock || monotonic_now() > station->capture_end_clock)
        return;
    station_monitor(station, "bytes",
                    json_pack("{s:f, s:b, s:o}", "time", station_time_at(station, time), "written",
                              written, "hex", capture_hex(bytes, size)));
}

static void on_ended(void *context, const char *failure)
{
    struct station *station = context;
    station->source_ended = true;
    station->record_when_needed = false;
    on_link(station, false, failure ? failure : "the recording has ended");
    if (failure)
        station_alarm(station, "sensor", failure);
    else
        log_info("%s: the recording has ended", station->name);
    station_end_session(station, "source");
    station_forget_trials(station);
    TELL_SERVICES(station, session);
}

static bool is_congested(void *context)
{
    const struct station *station = context;
    return storage_behind(station->around->storage);
}

static void on_too_fast(void *context, bool too_fast)
{
    station_alarm(context, "rate",
                  too_fast ? "the sensor sends far more samples than its 'rate' says, so times and "
                             "heart rate are wrong; correct 'rate' and reload"
                           : NULL);
}

void station_open_source(struct station *station)
{
    struct source_sink sink = {station,  on_reading, on_gap,       on_link,
                               on_bytes, on_ended,   is_congested, on_too_fast};
    free(station->offline_reason);
    station->offline_reason = NULL;
    station->timeline.origin = NAN;
    station->source = source_open(station->around->loop, station->config->source, &sink);
}
