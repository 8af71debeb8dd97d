#include "tools/affectlab/epochs/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "proto/files/table.h"
#include "tools/affectlab/input/events.h"
#include "tools/affectlab/input/input.h"
#include "tools/affectlab/signals/sources.h"

#define POINTS_MOST 2000000 /* 139 hours */
#define RECORDINGS_MOST 100000
#define DIGITS 6

struct collector {
    struct epoch_recording recording;
    size_t point_capacity, response_capacity;
};

/* A beat is known only after its interval, so its rate is written back over that interval. */
static void add_beat(struct epoch_recording *recording, const struct beat *beat)
{
    if (beat->doubtful || !(beat->interval_s > 0))
        return;
    for (size_t i =
             point_search(recording->points, recording->point_count, beat->time - beat->interval_s);
         i < recording->point_count && recording->points[i].time <= beat->time; i++)
        recording->points[i].value[EPOCH_HEART] = 60 / beat->interval_s;
}

static void collect(void *context, const struct update *update)
{
    struct collector *collector = context;
    struct epoch_recording *recording = &collector->recording;
    const struct body_update *body = update->body;
    if (recording->point_count == POINTS_MOST)
        return;
    if (body->new_moment) {
        struct point point = point_empty(update->time);
        if (body->quality.bvp != SIGNAL_GOOD && body->quality.rr != SIGNAL_GOOD)
            point.value[EPOCH_HEART] = body->beat_rate_bpm;
        if (body->quality.sc == SIGNAL_GOOD)
            point.value[EPOCH_SKIN] = body->sample.value[CHANNEL_SC];
        point.value[EPOCH_TENSION] = update_tension(update);
        recording->points = reserve(recording->points, &collector->point_capacity,
                                    recording->point_count + 1, sizeof point);
        recording->points[recording->point_count++] = point;
    }
    for (size_t i = 0; i < body->beat_count; i++)
        add_beat(recording, &body->beats[i]);
    if (body->response) {
        recording->responses = reserve(recording->responses, &collector->response_capacity,
                                       recording->response_count + 1, sizeof *body->response);
        recording->responses[recording->response_count++] = *body->response;
    }
}

static bool is_listed(const char *list, const char *name)
{
    char *copy = text_copy(list), *rest = copy;
    bool listed = false;
    for (char *item; !listed && (item = strsep(&rest, ","));) {
        item += strspn(item, " ");
        listed = strcmp(item, name) == 0 || text_matches(name, item);
    }
    free(copy);
    return listed;
}

/* Its place among the kinds, or -1. */
static int find_kind(struct epoch_study *study, const char *name, struct problem *problem)
{
    for (size_t kind = 0; kind < study->kind_count; kind++)
        if (strcmp(study->kinds[kind].name, name) == 0)
            return (int)kind;
    if (study->kind_count == EPOCH_KINDS_MOST)
        return problem_set(problem, "there are over %d kinds of event: choose some with --only",
                           EPOCH_KINDS_MOST);
    study->kinds[study->kind_count].name = text_copy(name);
    return (int)study->kind_count++;
}

static int choose_events(struct epoch_study *study, const json_t *events,
                         struct epoch_recording *recording, struct problem *problem)
{
    const struct point *points = recording->points;
    recording->events = allocate(json_array_size(events), sizeof *recording->events);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *name = row_text(json_array_get(events, i), "name");
        double time = row_number(json_array_get(events, i), "time");
        if ((study->only && !is_listed(study->only, name)) || is_listed(study->ignored, name))
            continue;
        if (!points || time <= points[0].time - 1.0 / POINT_RATE_HZ ||
            time > points[recording->point_count - 1].time) {
            study->outside++;
            continue;
        }
        int kind = find_kind(study, name, problem);
        if (kind < 0)
            return -1;
        study->kinds[kind].count++;
        recording->events[recording->event_count++] = (struct timed_event){time, kind};
    }
    timed_events_sort(recording->events, recording->event_count);
    return 0;
}

static void write_events(struct epoch_study *study, const char *participant, const char *source,
                         const struct epoch_recording *recording)
{
    struct table_writer *out = &study->each_event;
    for (size_t i = 0; out->file && i < recording->event_count; i++) {
        const struct timed_event *event = &recording->events[i];
        struct epoch epoch = epochs_measure(study->epochs, recording, event->time);
        table_put_names(out, (const char *[]){participant, source, study->kinds[event->kind].name},
                        3);
        table_put_number(out, event->time);
        table_put_rounded(out, epoch.value[EPOCH_AMPLITUDE], DIGITS);
        table_put_rounded(out, epoch.value[EPOCH_LATENCY], DIGITS);
        table_put_rounded(out, epoch.rise_s, DIGITS);
        for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++)
            table_put_rounded(out, epoch.value[signal], DIGITS);
        table_end_row(out);
    }
}

/* Releases the recording. `events` is NULL after a failure, which is passed on. */
static int add_recording(struct epoch_study *study, const char *participant, const char *source,
                         struct epoch_recording *recording, const json_t *events,
                         struct problem *problem)
{
    int status = !events ? -1
                 : recording->point_count == POINTS_MOST
                     ? problem_set(problem, "a recording may last %d hours at most",
                                   POINTS_MOST / POINT_RATE_HZ / 3600)
                     : choose_events(study, events, recording, problem);
    if (!status) {
        write_events(study, participant, source, recording);
        epochs_add(study->epochs, recording);
    }
    free(recording->points);
    free(recording->responses);
    free(recording->events);
    return status;
}

static void write_own_curve(struct epoch_study *study, const char *participant, size_t kind,
                            int signal)
{
    struct table_writer *out = &study->each_participant;
    for (size_t i = 0; i < epochs_length(study->epochs, signal); i++) {
        double real = epochs_own_mean(study->epochs, kind, signal, i, false);
        if (isnan(real))
            continue;
        table_put_names(
            out,
            (const char *[]){participant, study->kinds[kind].name, epoch_measure_names[signal]}, 3);
        table_put_number(out, epochs_time(study->epochs, i));
        table_put_rounded(out, real, DIGITS);
        table_put_rounded(out, epochs_own_mean(study->epochs, kind, signal, i, true), DIGITS);
        table_end_row(out);
    }
}

static void end_participant(struct epoch_study *study, const char *participant)
{
    for (size_t kind = 0; study->each_participant.file && kind < study->kind_count; kind++)
        for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++)
            write_own_curve(study, participant, kind, signal);
    epochs_end_participant(study->epochs);
    study->participant_count++;
}

static int read_file(struct epoch_study *study, const char *participant, const char *path,
                     const char *events_path, struct problem *problem)
{
    struct input_file *input = input_open(path, problem);
    struct engine *engine = NULL;
    if (!input || input_add_events(input, events_path, problem) ||
        !(engine = signals_engine(true, problem))) {
        input_close(input);
        return -1;
    }
    input_print_warnings(input);
    struct collector collector = {0};
    struct sample sample;
    int status;
    while ((status = input_next(input, &sample, problem)) > 0)
        engine_push(engine, &sample, collect, &collector);
    status = add_recording(study, participant, path, &collector.recording,
                           status ? NULL : input->markers, problem);
    engine_destroy(engine);
    input_close(input);
    return status;
}

int epochs_read_files(struct epoch_study *study, const char *const *paths, size_t count,
                      const char *events_path, struct problem *problem)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(paths[earlier], paths[i]) == 0)
                return problem_set(problem, "%s is given twice", paths[i]);
        if (read_file(study, paths[i], paths[i], events_path, problem))
            return -1;
        end_participant(study, paths[i]);
    }
    return 0;
}

/* `participants` holds, for each, an object of {line, events} by recording. */
static int list_entry(json_t *participants, const struct table *table, struct problem *problem)
{
    int column = table_find(table, "participant");
    const char *name =
        table_require_text(table, column < 0 ? table_find(table, "player") : column, problem);
    const char *recording =
        name ? table_require_text(table, table_find(table, "recording"), problem) : NULL;
    if (!recording)
        return -1;
    if (!json_object_get(participants, name))
        json_object_set_new_nocheck(participants, name, json_object());
    json_t *entries = json_object_get(participants, name),
           *earlier = json_object_get(entries, recording);
    if (earlier)
        return table_fail(table, problem, "this repeats line %d",
                          (int)row_integer(earlier, "line"));
    if (table_line(table) > RECORDINGS_MOST)
        return table_fail(table, problem, "there are over %d recordings", RECORDINGS_MOST);
    return json_object_set_new_nocheck(
        entries, recording,
        json_pack("{si so}", "line", (int)table_line(table), "events",
                  json_string_nocheck(table_text(table, table_find(table, "events")))));
}

static int read_entries(struct epoch_study *study, const char *manifest, const char *participant,
                        json_t *entries, struct problem *problem)
{
    const char *recording;
    json_t *entry;
    json_object_foreach (entries, recording, entry) {
        const char *events = row_text(entry, "events");
        char *path = path_beside(manifest, recording);
        char *events_path = *events ? path_beside(manifest, events) : NULL;
        int status = read_file(study, participant, path, events_path, problem);
        free(path);
        free(events_path);
        if (status)
            return problem_prefix(problem, "%s:%d: ", manifest, (int)row_integer(entry, "line"));
    }
    end_participant(study, participant);
    return 0;
}

int epochs_read_manifest(struct epoch_study *study, const char *path, struct problem *problem)
{
    struct table *table = table_open(path, "@(participant|player)", problem);
    json_t *participants = json_object(), *entries;
    int status = -1;
    if (table && table_require(table, "recording", problem) >= 0)
        while ((status = table_next(table, problem)) > 0)
            if (list_entry(participants, table, problem))
                break;
    table_close(table);
    const char *name;
    json_object_foreach (participants, name, entries)
        if (!status)
            status = read_entries(study, path, name, entries, problem);
    json_decref(participants);
    return status ? -1 : 0;
}

static int read_session(struct epoch_study *study, const struct event_sessions *sessions,
                        const char *participant, const json_t *session, struct problem *problem)
{
    struct collector collector = {0};
    struct engine *engine = signals_engine(true, problem);
    json_t *events = NULL;
    if (engine && event_session_play(sessions, session, engine, collect, &collector, problem) == 0)
        events = event_session_events(sessions, session, problem);
    char *source = text_format("session %lld", (long long)row_integer(session, "session"));
    int status = add_recording(study, participant, source, &collector.recording, events, problem);
    study->simulated |= row_integer(session, "simulated") != 0;
    free(source);
    json_decref(events);
    engine_destroy(engine);
    return status ? event_session_blame(sessions, session, problem) : 0;
}

int epochs_read_databases(struct epoch_study *study, const json_t *paths, struct problem *problem)
{
    struct event_sessions sessions;
    int status = event_sessions_open(&sessions, paths, problem);
    const char *name;
    json_t *rows;
    json_object_foreach (sessions.participants, name, rows) {
        for (size_t i = 0; i < json_array_size(rows) && !status; i++)
            status = read_session(study, &sessions, name, json_array_get(rows, i), problem);
        if (!status)
            end_participant(study, name);
    }
    event_sessions_close(&sessions);
    return status;
}
