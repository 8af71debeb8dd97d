#include "daemon/study/service.h"

#include <stdlib.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/store/study_rows.h"
#include "daemon/lib/study/file.h"
#include "model/base/memory.h"

/* After a longer outage, whoever sits at the station may be somebody else. */
#define CARRY_ON_WITHIN_S 1800

static struct roster roster;
static size_t roster_users;
static bool roster_sound;

static double now(void *station)
{
    return station_now(station);
}

static void start_session(void *station, const char *participant, const char *notes)
{
    station_start_session(station, participant, notes);
}

static void stop_session(void *station)
{
    station_stop_session(station);
}

static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    if (!config->study)
        return 0;
    struct study *study = study_load(config->study, problem);
    json_t *warnings = json_array();
    bool sound = study && study_check(study, config->setup, warnings, problem) == 0;
    for (size_t i = 0; sound && i < json_array_size(warnings); i++)
        log_warning("%s: %s", config->name, json_string_value(json_array_get(warnings, i)));
    json_decref(warnings);
    if (!sound) {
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
    if (!enrolment || enrolment->present || enrolment->last_session != row_integer(last, "session"))
        return 0;
    const struct session *session = &state->station->session;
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
    return runner_carry_on(&state->runner, enrolment, session->number, problem);
}

static int restore(struct study_station *state, sqlite3 *database, struct problem *problem)
{
    if (roster_users++ == 0)
        roster_sound = roster_load(&roster, database, problem) == 0;
    if (!roster_sound)
        return -1;
    if (!state->runner.offered || roster.count == 0)
        return 0;
    json_t *rows = study_rows_newest(database, state->station->name, problem);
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
        .host = {station, &station->session, storage_batch(station->shared->storage), now,
                 start_session, stop_session},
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
    struct study_station *state = context;
    runner_refresh(&state->runner);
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
