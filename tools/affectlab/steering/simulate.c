#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "daemon/lib/session/session.h"
#include "model/base/memory.h"
#include "model/sim/player.h"
#include "proto/files/output.h"
#include "proto/files/recording.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/steering/options.h"
#include "tools/command/command.h"

#define DIGITS 7

static long seed = 1;
static double seconds = 300, rate_hz = GRID_RATE_HZ, noise = 1, motion_per_minute;
static char **effects;
static char *script, *truth_path, *track_path;
static int steers, has_emg, skips_samples;

struct simulation {
    struct player *player;
    struct session session;
    struct table_writer samples, truth;
};

static int read_settings(struct player_settings *settings)
{
    if (command_check_range("seconds", seconds, 1, 1e7) ||
        command_check_range("rate", rate_hz, 8, 4096) ||
        command_check_range("noise", noise, 0, 1000) ||
        command_check_range("motion", motion_per_minute, 0, 60))
        return EXIT_MISUSED;
    if (track_path && (steers || steering_options_given()))
        return command_misuse("the camera either follows --camera or is steered, not both");
    if (skips_samples && !truth_path && !selection.database)
        return command_misuse("--truth-only needs --truth or --database");
    *settings = player_settings_for((uint64_t)seed);
    settings->rate_hz = rate_hz;
    settings->noise = noise;
    settings->motion_per_minute = motion_per_minute;
    settings->emg = has_emg;
    struct problem problem;
    if (script && script_parse(script, &settings->script, &problem))
        return command_misuse("--script: %s", problem.text);
    return EXIT_SUCCESS;
}

static int read_effects(struct player_traits *traits, const struct camera *camera)
{
    struct problem problem;
    for (char **text = effects; text && *text; text++) {
        const struct player_effect *effect = player_add_effect(traits, *text, &problem);
        if (!effect)
            return command_misuse("--effect: %s", problem.text);
        if (name_choose("control", effect->control, camera->names, camera->count, &problem) < 0)
            return command_misuse("--effect: %s (--controls or --config names them)", problem.text);
    }
    return EXIT_SUCCESS;
}

static int read_point(struct table *table, const struct camera *camera, json_t *points,
                      struct problem *problem)
{
    double last_time =
        json_number_value(json_array_get(json_array_get(points, json_array_size(points) - 1), 0));
    json_t *point = json_array();
    json_array_append_new(points, point);
    for (size_t i = 0; i <= camera->count; i++) {
        int column = table_require(table, i ? camera->names[i - 1] : "time", problem);
        double value;
        if (column < 0 || table_require_number(table, column, &value, problem))
            return -1;
        if (i == 0 && value < last_time)
            return table_fail(table, problem, "time must start at 0 or later, and not go back");
        json_array_append_new(point, json_real(value));
    }
    return 0;
}

static int play_track(struct session *session)
{
    struct problem problem;
    struct table *table = table_open(track_path, "time", &problem);
    if (!table)
        return command_fail(&problem);
    json_t *points = json_array();
    int status;
    do
        status = table_next(table, &problem);
    while (status > 0 &&
           read_point(table, &engine_latest(session->engine)->camera, points, &problem) == 0);
    if (status == 0 && session_change(session, 0, "track", json_incref(points), "config", &problem))
        status = problem_prefix(&problem, "%s: ", track_path);
    json_decref(points);
    table_close(table);
    return status ? command_fail(&problem) : EXIT_SUCCESS;
}

static void write_truth_header(struct table_writer *writer, const struct camera *camera)
{
    static const char *const names[] = {"time",       "arousal",    "valence", "enjoyment",
                                        "heart_rate", "skin_level", "moving"};
    table_put_names(writer, names, COUNT_OF(names));
    table_put_names(writer, camera->names, camera->count);
    table_end_row(writer);
}

static void write_truth(struct table_writer *writer, const struct player_truth *truth,
                        const struct camera *camera)
{
    const double values[] = {truth->arousal,        truth->valence,       truth->enjoyment,
                             truth->heart_rate_bpm, truth->skin_level_us, truth->moving};
    table_put_number(writer, truth->time);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        table_put_rounded(writer, values[i], DIGITS);
    for (size_t axis = 0; axis < camera->count; axis++)
        table_put_rounded(writer, camera->value[axis], DIGITS);
    table_end_row(writer);
}

/* Each sample is rounded as a sensor would, which also keeps the file short and exact. */
static void next_sample(struct player *player, struct sample *sample)
{
    player_next(player, sample);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        sample->value[channel] = round(sample->value[channel] * 1e6) / 1e6;
}

static void play(struct simulation *simulation, bool needs_engine)
{
    const bool channels[CHANNEL_COUNT] = {true, true, has_emg, has_emg};
    const struct camera *camera = &engine_latest(simulation->session.engine)->camera;
    if (!skips_samples)
        recording_write_header(&simulation->samples, channels);
    if (truth_path)
        write_truth_header(&simulation->truth, camera);
    double truth_due = 0;
    for (long left = lround(seconds * rate_hz); left > 0 && !ferror(stdout); left--) {
        struct sample sample;
        player_see(simulation->player, camera);
        next_sample(simulation->player, &sample);
        if (!skips_samples)
            recording_write_sample(&simulation->samples, channels, &sample);
        if (truth_path && sample.time >= truth_due) {
            write_truth(&simulation->truth, player_truth(simulation->player), camera);
            truth_due++;
        }
        if (needs_engine)
            session_push(&simulation->session, &sample, NAN, NULL, &(struct problem){0});
    }
}

/* A session that is stored but not steered still has its estimates. */
static int set_up(struct session *session, bool steered)
{
    struct problem problem;
    json_t *setup;
    int status = steering_options_read(&setup);
    if (status == EXIT_SUCCESS && !steered)
        json_object_set_new(setup, "goal", json_string("none"));
    if (status == EXIT_SUCCESS &&
        (session_change(session, 0, "seed", json_integer(seed), "config", &problem) ||
         session_change(session, 0, "setup", json_incref(setup), "config", &problem)))
        status = command_fail(&problem);
    json_decref(setup);
    return status == EXIT_SUCCESS && track_path ? play_track(session) : status;
}

static int run_player(struct simulation *simulation, struct player_settings *settings)
{
    struct problem problem;
    struct session *session = &simulation->session;
    bool steered = steers || steering_options_given();
    bool needs_engine = steered || track_path || selection.database;
    int status = needs_engine ? set_up(session, steered) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS)
        status = read_effects(&settings->traits, &engine_latest(session->engine)->camera);
    if (status != EXIT_SUCCESS)
        return status;
    if (truth_path && !(simulation->truth.file = output_open(NULL, truth_path, &problem)))
        return command_fail(&problem);
    simulation->player = player_create(settings);
    play(simulation, needs_engine);
    player_destroy(simulation->player);
    bool failed = truth_path && output_close(simulation->truth.file, 0, &problem);
    return failed ? command_fail(&problem) : status;
}

static int record_player(struct simulation *simulation, struct player_settings *settings)
{
    struct problem problem;
    struct claim claim;
    struct session *session = &simulation->session;
    char *participant = text_format("simulated-%ld", seed);
    struct session_facts facts = {.station = "simulation",
                                  .participant = participant,
                                  .driver = "sim",
                                  .started = (double)time(NULL),
                                  .clock_origin = NAN,
                                  .simulated = true};
    bool failed = selection_claim(&claim, DATABASE_CREATE, &problem) ||
                  database_begin(claim.database, &problem) ||
                  session_begin_in(session, claim.database, &facts, &problem);
    int status = failed ? EXIT_FAILURE : run_player(simulation, settings);
    if (status == EXIT_SUCCESS) {
        session_end(session, session->last_time, "closed", NULL);
        failed = session_flush(session, &problem) || database_commit(claim.database, &problem);
    }
    claim_close(&claim);
    free(participant);
    return failed ? command_fail(&problem) : status;
}

static int simulate(int operand_count UNUSED, const char *const *operands UNUSED)
{
    struct player_settings settings;
    int status = read_settings(&settings);
    if (status != EXIT_SUCCESS)
        return status;
    struct simulation simulation = {.samples = {.file = stdout}};
    session_init(&simulation.session, NULL);
    status = (selection.database ? record_player : run_player)(&simulation, &settings);
    session_release(&simulation.session);
    return status;
}

static const struct poptOption options[] = {
    {"seed", 0, POPT_ARG_LONG, &seed, 0, "which player (default: 1)", "N"},
    {"seconds", 0, POPT_ARG_DOUBLE, &seconds, 0, "how long (default: 300)", "S"},
    {"script", 0, POPT_ARG_STRING, &script, 0,
     "waves (the default), rest, plateaus, or steps such as '0:0, 60:0.3'", "SCRIPT"},
    {"rate", 0, POPT_ARG_DOUBLE, &rate_hz, 0, "samples a second (default: 32)", "HZ"},
    {"noise", 0, POPT_ARG_DOUBLE, &noise, 0,
     "0 for none, 1 a good sensor, 10 a poor one (default: 1)", "X"},
    {"motion", 0, POPT_ARG_DOUBLE, &motion_per_minute, 0, "hand movements a minute (default: 0)",
     "N"},
    {"emg", 0, POPT_ARG_NONE, &has_emg, 0, "add the two facial EMG channels"},
    {"truth", 0, POPT_ARG_STRING, &truth_path, 0,
     "also write the hidden state and the camera, once a second", "FILE"},
    {"truth-only", 0, POPT_ARG_NONE, &skips_samples, 0, "print no recording"},
    DATABASE_OPTION("add the run to this database as a session"),
    {"camera", 0, POPT_ARG_STRING, &track_path, 0,
     "show the player this CSV of time and each control", "FILE"},
    {"effect", 0, POPT_ARG_ARGV, &effects, 0,
     "the arousal that a control adds from its Low to its High; repeatable", "NAME=SIZE"},
    {"steer", 0, POPT_ARG_NONE, &steers, 0, "close the loop, as any option below does too"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)steering_options, 0, "Steering:"},
    POPT_TABLEEND,
};

const struct command simulate_command = {
    .name = "simulate",
    .summary = "print a recording of a simulated player",
    .options = options,
    .run = simulate,
};
