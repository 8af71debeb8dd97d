#include "tools/affectlab/study/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "daemon/lib/store/claim.h"
#include "daemon/lib/store/study_rows.h"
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

struct simulator {
    const struct simulation *simulation;
    struct roster roster;
    struct runner runner;
    struct batch batch;
    struct session session;
    long next_session;
    struct player_settings settings;
    struct player *player;
    struct random random;
    struct experience games[2];
    double now;
};

static double now(void *context)
{
    return ((struct simulator *)context)->now;
}

static void start_session(void *context, const char *participant, const char *notes)
{
    struct simulator *simulator = context;
    session_begin(&simulator->session, &simulator->batch, simulator->next_session++,
                  &(struct session_facts){.station = "simulation",
                                          .participant = participant,
                                          .notes = notes,
                                          .driver = "sim",
                                          .started = (double)time(NULL),
                                          .clock_origin = NAN,
                                          .simulated = true});
    struct problem unused; /* take_part has tried it */
    session_change(&simulator->session, 0, "setup", json_deep_copy(simulator->simulation->setup),
                   "config", &unused);
}

static void stop_session(void *context)
{
    struct simulator *simulator = context;
    session_end(&simulator->session, simulator->now, "closed", NULL);
}

static void on_update(void *context, const struct update *update)
{
    runner_update(&((struct simulator *)context)->runner, update);
}

static void next_sample(struct simulator *simulator)
{
    struct sample sample;
    struct problem unused; /* the runner takes rests itself */
    player_next(simulator->player, &sample);
    simulator->now = sample.time;
    session_push(&simulator->session, &sample, NAN, NULL, &unused);
}

static void sit(struct simulator *simulator, int seconds)
{
    for (int i = 0; i < seconds * GRID_RATE_HZ; i++)
        next_sample(simulator);
    runner_tick(&simulator->runner);
}

static void maybe_happen(struct simulator *simulator, const char *name, double every_s)
{
    if (random_uniform(&simulator->random) * every_s * GRID_RATE_HZ >= 1)
        return;
    player_event(simulator->player, name);
    session_event(&simulator->session, &(struct event){simulator->now, name, NAN, NULL, "game"});
}

static int play(struct simulator *simulator, struct step step, struct problem *problem)
{
    sit(simulator, BREAK_S);
    if (runner_begin(&simulator->runner, simulator->now, false, problem))
        return -1;
    struct experience *game = &simulator->games[step.game % 2];
    *game = (struct experience){0};
    player_set_offset(simulator->player,
                      PACE_MEAN + random_between(&simulator->random, -PACE_REACH, PACE_REACH));
    double end = simulator->now + simulator->simulation->study->procedure.seconds[step.kind];
    while (simulator->now < end) {
        player_see(simulator->player, &engine_latest(simulator->session.engine)->camera);
        next_sample(simulator);
        experience_add(game, player_truth(simulator->player), &simulator->settings.traits);
        maybe_happen(simulator, "zombie_hit", HIT_EVERY_S);
        maybe_happen(simulator, "token", TOKEN_EVERY_S);
    }
    player_set_offset(simulator->player, 0);
    player_see(simulator->player, NULL);
    json_t *data =
        json_pack("{s{sf sf}}", "simulated", "enjoyment", experience_mean(game, FEELING_ENJOYMENT),
                  "arousal", experience_mean(game, FEELING_AROUSAL));
    int status = runner_end(&simulator->runner, simulator->now, NULL, data, problem);
    json_decref(data);
    return status;
}

static int wait_out(struct simulator *simulator, struct step step, struct problem *problem)
{
    struct runner *runner = &simulator->runner;
    size_t index = runner->index;
    double limit = simulator->now + runner->study->procedure.seconds[step.kind] + PATIENCE_S;
    while (runner->index == index) {
        if (simulator->now > limit)
            return problem_set(problem, "the %s never ended", step_kind_names[step.kind]);
        if (step.kind == STEP_REST && !runner_view(runner).running &&
            runner_begin(runner, simulator->now, true, problem))
            return -1;
        sit(simulator, 1);
    }
    return 0;
}

static int take_step(struct simulator *simulator, struct problem *problem)
{
    const struct study *study = simulator->simulation->study;
    struct step step = procedure_step(&study->procedure, simulator->runner.index);
    if (step.kind == STEP_CHECK || step.kind == STEP_REST)
        return wait_out(simulator, step, problem);
    if (step.kind != STEP_QUESTION)
        return play(simulator, step, problem);
    sit(simulator, ANSWER_S);
    enum choice choice =
        opinion_choose(study->questions[step.question].name, simulator->games, &simulator->random);
    return runner_answer(&simulator->runner, simulator->now, choice, problem);
}

static int add_effects(struct simulator *simulator, struct problem *problem)
{
    const struct camera *camera = &engine_latest(simulator->session.engine)->camera;
    for (char *const *text = simulator->simulation->effects; text && *text; text++) {
        const struct player_effect *effect =
            player_add_effect(&simulator->settings.traits, *text, problem);
        if (!effect ||
            name_choose("control", effect->control, camera->names, camera->count, problem) < 0)
            return problem_prefix(problem, "--effect: ");
    }
    return 0;
}

static int take_part(struct simulator *simulator, struct problem *problem)
{
    const struct simulation *simulation = simulator->simulation;
    simulator->random = random_seeded(simulation->seed, (uint64_t)simulator->next_session);
    simulator->settings = player_settings_for(random_bits(&simulator->random));
    simulator->settings.script = (struct script){0};
    simulator->settings.ignores_camera = simulation->ignore_camera;
    session_reset(&simulator->session);
    if (change_apply(simulator->session.engine, "setup", simulation->setup, problem) ||
        add_effects(simulator, problem))
        return -1;
    simulator->player = player_create(&simulator->settings);
    simulator->now = 0;
    char *code = text_format("simulated-%llu-%lld", (unsigned long long)simulation->seed,
                             (long long)simulator->next_session);
    int status = runner_start(&simulator->runner, code, ANY_SLOT, "simulated player", problem);
    while (!status && simulator->runner.session)
        status = take_step(simulator, problem);
    runner_release(&simulator->runner);
    free(code);
    player_destroy(simulator->player);
    return status ? -1 : 0;
}

/* Simulated players must never take the slots of a real study. */
static int refuse_real_data(sqlite3 *database, const char *path, struct problem *problem)
{
    json_t *real = study_rows_first_real(database, problem);
    int status = real ? 0 : -1;
    if (json_array_size(real))
        status = problem_set(problem, "%s holds real sessions; simulate into another file", path);
    json_decref(real);
    return status;
}

static long fill_slots(struct simulator *simulator, sqlite3 *database, struct problem *problem)
{
    const struct study *study = simulator->simulation->study;
    simulator->next_session = rows_next_session(database, problem);
    if (simulator->next_session < 0 || roster_load(&simulator->roster, database, problem))
        return -1;
    simulator->runner = (struct runner){
        .host = {simulator, &simulator->session, &simulator->batch, now, start_session,
                 stop_session},
        .roster = &simulator->roster,
        .offered = study,
    };
    long count = 0;
    for (; roster_next_slot(&simulator->roster, study) >= 0; count++) {
        if (take_part(simulator, problem) || database_begin(database, problem) ||
            rows_flush(database, &simulator->batch, problem) || database_commit(database, problem))
            return -1;
    }
    return count;
}

long simulation_run(const struct simulation *simulation, const char *database_path,
                    struct problem *problem)
{
    struct claim claim;
    sqlite3 *database =
        claim_open(&claim, database_path, DATABASE_CREATE, problem) == 0 ? claim.database : NULL;
    struct simulator simulator = {.simulation = simulation};
    session_init(&simulator.session, &(struct session_listener){&simulator, on_update});
    long count = -1;
    if (database && !refuse_real_data(database, database_path, problem))
        count = fill_slots(&simulator, database, problem);
    session_release(&simulator.session);
    roster_release(&simulator.roster);
    batch_free(&simulator.batch);
    claim_close(&claim);
    return count;
}
