#include "tools/affectlab/steering/probes.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/store/outputs.h"
#include "model/base/memory.h"

#define SECONDS_MOST 1e7
#define NAMES_MOST 256

enum {
    PROBE_TIME,
    PROBE_NAME,
    PROBE_SIZE,
    PROBE_LOW = 5,
    PROBE_HIGH
};

/* The session being read. Its seconds count from `start`. */
struct reading {
    sqlite3 *database;
    int64_t number;
    double start;
    struct probed_session *session;
    struct problem *problem;
};

static double *missing_values(size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}

/* The second that a time lies in, or -1 if it is outside them all. */
static long second_of(const struct reading *reading, double time)
{
    double second = floor(time - reading->start);
    return second >= 0 && second < (double)reading->session->seconds ? (long)second : -1;
}

/* Each second takes the estimate at its end. */
static int read_body(const struct reading *reading)
{
    sqlite3_stmt *rows = outputs_tension(reading->database, reading->number, reading->problem);
    int status = rows ? 1 : -1;
    while (status > 0 && (status = database_step(rows, reading->problem)) > 0) {
        long second = second_of(reading, database_number(rows, 0) - 0.5);
        if (second >= 0)
            reading->session->body[second] = database_number(rows, 1);
    }
    sqlite3_finalize(rows);
    return status;
}

/* Each second takes the control's mean over it, in the game's units. */
static int read_values(const struct reading *reading, const char *name, double *means)
{
    sqlite3_stmt *rows =
        outputs_control(reading->database, reading->number, name, reading->problem);
    int status = rows ? 1 : -1;
    for (double count = 0; status > 0 && (status = database_step(rows, reading->problem)) > 0;) {
        long second = second_of(reading, database_number(rows, 0));
        if (second < 0)
            continue;
        count = isnan(means[second]) ? 1 : count + 1;
        means[second] =
            ((count > 1 ? means[second] * (count - 1) : 0) + database_number(rows, 1)) / count;
    }
    sqlite3_finalize(rows);
    return status;
}

/* A control's values become units as its probes are read, by the Low and High then in force. */
struct control_reading {
    size_t converted, draw_capacity;
    double low, high;
};

static void convert(struct probed_control *control, struct control_reading *state, size_t until)
{
    for (; state->converted < until; state->converted++) {
        double *value = &control->unit[state->converted];
        *value = (*value - state->low) / (state->high - state->low);
    }
}

static int find_control(const struct reading *reading, json_t *names, const char *name)
{
    if (!json_object_get(names, name) &&
        (json_object_size(names) == NAMES_MOST ||
         json_object_set_new(names, name, json_integer((json_int_t)json_object_size(names)))))
        return problem_set(reading->problem, "the limit is %d controls, each named in UTF-8",
                           NAMES_MOST);
    size_t index = (size_t)json_integer_value(json_object_get(names, name));
    struct probed_session *session = reading->session;
    for (size_t i = 0; i < session->control_count; i++)
        if (session->controls[i].name == index)
            return (int)i;
    session->controls = required(
        reallocarray(session->controls, session->control_count + 1, sizeof *session->controls));
    struct probed_control *control = &session->controls[session->control_count++];
    *control = (struct probed_control){index, missing_values(session->seconds)};
    return read_values(reading, name, control->unit) ? -1 : (int)session->control_count - 1;
}

static int read_probes(const struct reading *reading, json_t *names)
{
    struct control_reading states[NAMES_MOST] = {0};
    struct probed_session *session = reading->session;
    sqlite3_stmt *rows =
        outputs_select(reading->database, OUTPUT_PROBES, reading->number, reading->problem);
    int status = rows ? 1 : -1;
    while (status > 0 && (status = database_step(rows, reading->problem)) > 0) {
        long second = second_of(reading, database_number(rows, PROBE_TIME) + 0.5);
        int at = find_control(reading, names, (const char *)sqlite3_column_text(rows, PROBE_NAME));
        status = at < 0 ? -1 : 1;
        if (at < 0 || second < 0)
            continue;
        struct probed_control *control = &session->controls[at];
        struct control_reading *state = &states[at];
        convert(control, state, control->draw_count ? (size_t)second : 0);
        state->low = database_number(rows, PROBE_LOW);
        state->high = database_number(rows, PROBE_HIGH);
        control->draws = reserve(control->draws, &state->draw_capacity, control->draw_count + 1,
                                 sizeof *control->draws);
        control->draws[control->draw_count++] =
            (struct draw){(size_t)second, database_number(rows, PROBE_SIZE)};
    }
    for (size_t i = 0; i < session->control_count; i++)
        convert(&session->controls[i], &states[i], session->seconds);
    sqlite3_finalize(rows);
    return status;
}

int probed_sessions_add(struct probed_sessions *sessions, sqlite3 *database, int64_t session,
                        struct problem *problem)
{
    json_t *probing = outputs_probing(database, session, problem);
    if (!probing)
        return -1;
    double start = floor(row_number(probing, "first")) - RESPONSE_S;
    double seconds = ceil(row_number(probing, "last")) + RESPONSE_S - start;
    bool probed = row_integer(probing, "count") > 0;
    uint64_t seed = (uint64_t)row_integer(probing, "seed");
    json_decref(probing);
    if (!probed)
        return 0;
    if (!(seconds <= SECONDS_MOST))
        return problem_set(problem, "session %lld: its probes span more than %.0f s",
                           (long long)session, SECONDS_MOST);
    if (!sessions->names)
        sessions->names = json_object();
    sessions->items =
        reserve(sessions->items, &sessions->capacity, sessions->count + 1, sizeof *sessions->items);
    struct reading reading = {database, session, start, &sessions->items[sessions->count++],
                              problem};
    *reading.session =
        (struct probed_session){seed, (size_t)seconds, missing_values((size_t)seconds)};
    return read_body(&reading) || read_probes(&reading, sessions->names) ? -1 : 0;
}

void probed_sessions_release(struct probed_sessions *sessions)
{
    for (size_t s = 0; s < sessions->count; s++) {
        struct probed_session *session = &sessions->items[s];
        for (size_t c = 0; c < session->control_count; c++) {
            free(session->controls[c].unit);
            free(session->controls[c].draws);
        }
        free(session->controls);
        free(session->body);
    }
    free(sessions->items);
    json_decref(sessions->names);
}
