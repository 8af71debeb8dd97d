#include "tools/affectlab/study/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "daemon/lib/store/rows.h"
#include "daemon/lib/store/unsaved.h"
#include "daemon/lib/study/runner.h"
#include "model/analysis/study/opinion.h"
#include "model/base/memory.h"
#include "proto/change/change.h"

/* The simulated game. Its pace differs from one game to the next, whatever the condition. With
 * its events it suits the average player at the home camera, so no camera wins just by being
 * nearer or farther on average. */
#define PACE_MEAN 0.065
#define PACE_REACH 0.3
#define HIT_EVERY_S 45.0
#define TOKEN_EVERY_S 10.0

#define ANSWER_S 2
#define BREAK_S 5
#define PATIENCE_S 600 /* for one step to end by itself, beyond its length */

struct bench {
    const struct simulation *simulation;
    struct roster roster;
    struct runner runner;
    struct batch batch;
    struct session_rows rows;
    int64_t next_session, trial;
    struct engine *engine;
    struct player_settings settings;
    struct player *player;
    struct random random;
    struct experience games[2];
    double now;
};

static struct engine *seat_engine(void *context)
{
    return ((struct bench *)context)->engine;
}

static double seat_now(void *context)
{
    return ((struct bench *)context)->now;
}

static long seat_start_session(void *context, const char *participant, const char *notes)
{
    struct bench *bench = context;
    bench->rows = rows_begin_session(&bench->batch, bench->next_session++,
                                     &(struct session_facts){.station = "simulation",
                                                             .participant = participant,
                                                             .notes = notes,
                                                             .driver = "sim",
                                                             .started = (double)time(NULL),
                                                             .clock_origin = NAN,
                                                             .simulated = true});
    rows_add_change(&bench->rows, 0, "setup", bench->simulation->setup, "config");
    return bench->rows.session;
}

static long seat_start_trial(void *context, double time, const char *condition, const json_t *data)
{
    struct bench *bench = context;
    rows_start_trial(&bench->rows, ++bench->trial, time, NULL, condition, data);
    return bench->trial;
}

static void seat_stop_session(void *context)
{
    struct bench *bench = context;
    rows_end_session(&bench->rows, bench->now, "closed", NULL);
}

static void seat_end_trial(void *context, double time, const char *spoiled_because,
                           const json_t *data)
{
    struct bench *bench = context;
    rows_end_trial(&bench->rows, bench->trial, time, spoiled_because, data);
}

static int seat_change(void *context, const char *kind, json_t *value, struct problem *problem)
{
    struct bench *bench = context;
    int status = change_apply(bench->engine, kind, value, problem);
    if (!status)
        rows_add_change(&bench->rows, bench->now, kind, value, "study");
    json_decref(value);
    return status;
}

/* A simulated player sees the camera and nothing else. */
static void seat_blind(void *context, bool blinded)
{
    (void)context;
    (void)blinded;
}

static void seat_write(void *context, const char *sql, json_t *parameters)
{
    batch_add(&((struct bench *)context)->batch, sql, parameters);
}

static void on_update(void *context, const struct update *update)
{
    struct bench *bench = context;
    rows_add_update(&bench->rows, update, engine_body(bench->engine));
    runner_update(&bench->runner, update);
}

static void next_sample(struct bench *bench)
{
    struct sample sample;
    player_next(bench->player, &sample);
    bench->now = sample.time;
    rows_add_sample(&bench->rows, &sample, NAN, NULL);
    engine_push(bench->engine, &sample, on_update, bench);
}

static void sit(struct bench *bench, int seconds)
{
    for (int i = 0; i < seconds * GRID_RATE_HZ; i++)
        next_sample(bench);
    runner_tick(&bench->runner);
}

static void maybe_happen(struct bench *bench, const char *name, double every_s)
{
    if (random_uniform(&bench->random) * every_s * GRID_RATE_HZ >= 1)
        return;
    player_event(bench->player, name);
    rows_add_event(&bench->rows, bench->now, name, NAN, NULL, "game");
}

static int play(struct bench *bench, struct step step, struct problem *problem)
{
    sit(bench, BREAK_S);
    if (runner_begin(&bench->runner, bench->now, false, problem))
        return -1;
    struct experience *game = &bench->games[step.game % 2];
    *game = (struct experience){0};
    player_set_offset(bench->player,
                      PACE_MEAN + random_between(&bench->random, -PACE_REACH, PACE_REACH));
    double end = bench->now + bench->simulation->study->procedure.seconds[step.kind];
    while (bench->now < end) {
        player_see(bench->player, &engine_latest(bench->engine)->camera);
        next_sample(bench);
        experience_add(game, player_truth(bench->player), &bench->settings.traits);
        maybe_happen(bench, "zombie_hit", HIT_EVERY_S);
        maybe_happen(bench, "token", TOKEN_EVERY_S);
    }
    player_set_offset(bench->player, 0);
    player_see(bench->player, NULL);
    json_t *data =
        json_pack("{s{sf sf}}", "simulated", "enjoyment", experience_mean(game, FEELING_ENJOYMENT),
                  "arousal", experience_mean(game, FEELING_AROUSAL));
    int status = runner_end(&bench->runner, bench->now, NULL, data, problem);
    json_decref(data);
    return status;
}

static int wait_out(struct bench *bench, struct step step, struct problem *problem)
{
    struct runner *runner = &bench->runner;
    size_t index = runner->index;
    double limit = bench->now + runner->study->procedure.seconds[step.kind] + PATIENCE_S;
    while (runner->index == index) {
        if (bench->now > limit)
            return problem_set(problem, "the %s never ended", step_kind_names[step.kind]);
        if (step.kind == STEP_REST && !runner_view(runner).running &&
            runner_begin(runner, bench->now, true, problem))
            return -1;
        sit(bench, 1);
    }
    return 0;
}

static int take_step(struct bench *bench, struct problem *problem)
{
    const struct study *study = bench->simulation->study;
    struct step step = procedure_step(&study->procedure, bench->runner.index);
    if (step.kind == STEP_CHECK || step.kind == STEP_REST)
        return wait_out(bench, step, problem);
    if (step.kind != STEP_QUESTION)
        return play(bench, step, problem);
    sit(bench, ANSWER_S);
    enum choice choice =
        opinion_choose(study->questions[step.question].name, bench->games, &bench->random);
    return runner_answer(&bench->runner, bench->now, choice, problem);
}

static int take_part(struct bench *bench, struct problem *problem)
{
    const struct simulation *simulation = bench->simulation;
    bench->random = random_seeded(simulation->seed, (uint64_t)bench->next_session);
    bench->settings = player_settings_for(random_bits(&bench->random));
    bench->settings.script = (struct script){0};
    bench->settings.ignores_camera = simulation->ignore_camera;
    bench->player = player_create(&bench->settings);
    bench->engine = engine_create();
    bench->now = 0;
    bench->trial = 0;
    char *code = text_format("simulated-%llu-%lld", (unsigned long long)simulation->seed,
                             (long long)bench->next_session);
    int status = change_apply(bench->engine, "setup", simulation->setup, problem) ||
                 runner_start(&bench->runner, code, ANY_SLOT, "simulated player", problem);
    while (!status && bench->runner.session)
        status = take_step(bench, problem);
    runner_release(&bench->runner);
    free(code);
    engine_destroy(bench->engine);
    player_destroy(bench->player);
    return status ? -1 : 0;
}

/* Simulated players must never take the slots of a real study. */
static int refuse_real_data(sqlite3 *database, const char *path, struct problem *problem)
{
    json_t *real = database_query(database, "SELECT 1 FROM sessions WHERE NOT simulated LIMIT 1",
                                  NULL, problem);
    int status = real ? 0 : -1;
    if (json_array_size(real))
        status = problem_set(problem, "%s holds real sessions; simulate into another file", path);
    json_decref(real);
    return status;
}

static long fill_slots(struct bench *bench, sqlite3 *database, struct problem *problem)
{
    const struct study *study = bench->simulation->study;
    bench->next_session = rows_next_session(database, problem);
    if (bench->next_session < 0 || roster_load(&bench->roster, database, problem))
        return -1;
    bench->runner = (struct runner){
        .seat = {bench, seat_engine, seat_now, seat_start_session, seat_start_trial,
                 seat_stop_session, seat_end_trial, seat_change, seat_blind, seat_write},
        .roster = &bench->roster,
        .offered = study,
    };
    long count = 0;
    for (; roster_next_slot(&bench->roster, study) >= 0; count++) {
        if (take_part(bench, problem) || database_run(database, "BEGIN", NULL, problem) ||
            rows_flush(database, &bench->batch, problem) ||
            database_run(database, "COMMIT", NULL, problem))
            return -1;
    }
    return count;
}

long simulation_run(const struct simulation *simulation, const char *database_path,
                    struct problem *problem)
{
    int claim = database_claim(database_path, problem);
    if (claim < 0)
        return -1;
    sqlite3 *database = database_open(database_path, DATABASE_CREATE, problem);
    struct bench bench = {.simulation = simulation};
    long count = -1;
    if (database && unsaved_restore(database_path, database, problem) >= 0 &&
        !refuse_real_data(database, database_path, problem))
        count = fill_slots(&bench, database, problem);
    roster_release(&bench.roster);
    batch_free(&bench.batch);
    sqlite3_close(database);
    close(claim);
    return count;
}
