#include "daemon/study/service.h"

#include <stdlib.h>

#include "daemon/lib/store/row.h"
#include "daemon/lib/study/file.h"
#include "model/base/memory.h"

/* After a longer outage, whoever sits at the station may be somebody else. */
#define CARRY_ON_WITHIN_S 1800

static struct roster roster;
static size_t roster_users;
static bool roster_sound;

static struct engine *seat_engine(void *station)
{
    return station_engine(station);
}

static double seat_now(void *station)
{
    return station_now(station);
}

static long seat_start_session(void *station, const char *participant, const char *notes)
{
    station_start_session(station, participant, notes);
    station_join_study(station);
    return station_session(station)->number;
}

static long seat_start_trial(void *station, double time, const char *condition, const json_t *data)
{
    return station_start_trial(station, time, NULL, condition, data)->number;
}

static void seat_stop_session(void *station)
{
    station_stop_session(station);
}

static void seat_end_trial(void *station, double time, const char *spoiled_because,
                           const json_t *data)
{
    station_end_trial(station, time, spoiled_because, data);
}

static int seat_change(void *station, const char *kind, json_t *value, struct problem *problem)
{
    return station_change(station, kind, value, "study", problem);
}

static void seat_blind(void *station, bool blinded)
{
    station_blind(station, blinded);
}

static void seat_write(void *station, const char *sql, json_t *parameters)
{
    station_write(station, sql, parameters);
}

static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    if (!config->study)
        return 0;
    struct study *study = study_load(config->study, problem);
    if (!study || study_check_goals(study, config->setup, problem)) {
        study_free(study);
        return section_blame(config->section, "study", problem);
    }
    *settings = study;
    return 0;
}

static void unload(void *settings)
{
    study_free(settings);
}

static void carry_baseline(struct station *station, const json_t *last)
{
    const char *text = row_text(last, "baseline");
    json_t *baseline = text ? json_loads(text, 0, NULL) : NULL;
    struct problem unused;
    if (baseline)
        station_change(station, "baseline", baseline, "study", &unused);
}

/* `last` is the station's newest log entry. */
static int carry_on(struct study_station *state, const json_t *last, struct problem *problem)
{
    struct enrolment *enrolment = roster_by_session(&roster, row_integer(last, "enrolment"));
    if (!enrolment || enrolment->seated || enrolment->last_session != row_integer(last, "session"))
        return 0;
    const struct session *session = station_session(state->station);
    bool recent = row_number(last, "idle_s") < CARRY_ON_WITHIN_S;
    if (enrolment->standing == STANDING_FINISHED && recent)
        return runner_carry_on(&state->runner, enrolment, 0, problem);
    bool linked = session->number && session->previous == enrolment->last_session;
    if (enrolment->standing != STANDING_ACTIVE || !(linked || recent))
        return 0;
    if (!linked) {
        station_start_session(state->station, enrolment->participant, NULL);
        carry_baseline(state->station, last);
    }
    if (runner_carry_on(&state->runner, enrolment, session->number, problem))
        return -1;
    /* Not if the last step was done, which has ended the session. */
    if (state->runner.session)
        station_join_study(state->station);
    return 0;
}

static int restore(struct study_station *state, sqlite3 *database, struct problem *problem)
{
    if (roster_users++ == 0)
        roster_sound = roster_load(&roster, database, problem) == 0;
    if (!roster_sound)
        return -1;
    if (!state->runner.offered || roster.count == 0)
        return 0;
    json_t *rows = database_query(
        database,
        "SELECT session, enrolment_session AS enrolment,"
        " 86400 * (julianday() - max(julianday(utc),"
        "  julianday(started_utc) + coalesce(duration, 0) / 86400)) AS idle_s,"
        " coalesce((SELECT value FROM baselines b WHERE b.session = l.session ORDER BY time DESC),"
        "  (SELECT value FROM changes c WHERE c.session = l.session AND kind = 'baseline'))"
        " AS baseline"
        " FROM study_log l JOIN sessions USING (session) WHERE station = ?"
        " ORDER BY session DESC, number DESC LIMIT 1",
        json_pack("[s]", station_config(state->station)->name), problem);
    int status = rows ? carry_on(state, json_array_get(rows, 0), problem) : -1;
    json_decref(rows);
    return status;
}

static void reload(void *context, const void *settings)
{
    struct study_station *state = context;
    /* Without the roster, slots would be given twice. */
    state->runner.offered = roster_sound ? settings : NULL;
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    struct study_station *state = allocate(1, sizeof *state);
    state->station = station;
    state->runner = (struct runner){
        .seat = {station, seat_engine, seat_now, seat_start_session, seat_start_trial,
                 seat_stop_session, seat_end_trial, seat_change, seat_blind, seat_write},
        .roster = &roster,
        .offered = settings,
    };
    struct problem problem = {"the database could not be read"};
    if (restore(state, database, &problem) && settings) {
        problem_prefix(&problem, "the study cannot carry on: ");
        station_alarm(station, "study", problem.text);
    }
    reload(state, settings);
    return state;
}

static void destroy(void *context)
{
    struct study_station *state = context;
    runner_release(&state->runner);
    if (--roster_users == 0)
        roster_release(&roster);
    free(state);
}

void study_station_refresh(struct study_station *state)
{
    struct runner *runner = &state->runner;
    const struct session *session = station_session(state->station);
    if (runner->session && session->number != runner->session)
        runner_lose_session(runner, "the session was ended");
    runner_tick(runner);
}

/* Otherwise the code's true owner would be given somebody else's place. */
static void relabel(void *context, long session, const char *participant)
{
    const struct study_station *state = context;
    roster_relabel(state->runner.roster, session, participant);
}

static void update(void *context, const struct update *update)
{
    struct study_station *state = context;
    runner_update(&state->runner, update);
}

static void tick(void *context)
{
    study_station_refresh(context);
}

static void describe(void *context, json_t *status)
{
    struct study_station *state = context;
    json_object_set_new(status, "study", runner_describe(&state->runner));
}

const struct service study_service = {
    .load = load,
    .unload = unload,
    .create = create,
    .reload = reload,
    .destroy = destroy,
    .relabel = relabel,
    .update = update,
    .tick = tick,
    .describe = describe,
    .operations = study_operations,
};
