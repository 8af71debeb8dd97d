#include <stdio.h>
#include <stdlib.h>

#include "daemon/lib/config/config.h"
#include "daemon/lib/config/steering.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/study/file.h"
#include "model/base/memory.h"
#include "tools/affectlab/study/analysis.h"
#include "tools/affectlab/study/circle.h"
#include "tools/affectlab/study/schedule.h"
#include "tools/affectlab/study/set_point.h"
#include "tools/affectlab/study/simulation.h"
#include "tools/command/action.h"
#include "tools/command/command.h"

#define NEW_PLAYERS 54

static struct {
    char *database, *config, *study, *report, *model, *question, *seed, *participants;
    char **effects;
    int ignore_camera, json;
} given;

static const struct poptOption options[] = {
    {"database", 'd', POPT_ARG_STRING, &given.database, 0,
     "simulate: where to record; analyse, set-point: what to read", "FILE"},
    {"config", 'c', POPT_ARG_STRING, &given.config, 0,
     "check, simulate: the station is this config's first", "FILE"},
    {"effect", 0, POPT_ARG_ARGV, (void *)&given.effects, 0,
     "simulate: the arousal that players gain from a control's Low to its High", "NAME=SIZE"},
    {"ignore-camera", 0, POPT_ARG_NONE, &given.ignore_camera, 0,
     "simulate: players whom the camera does not affect"},
    {"participants", 0, POPT_ARG_STRING, &given.participants, 0,
     "simulate: instead of the file's; circle: new players (default: 54)", "N"},
    {"seed", 0, POPT_ARG_STRING, &given.seed, 0,
     "simulate, circle: chooses the players (default: 1)", "N"},
    {"study", 0, POPT_ARG_STRING, &given.study, 0, "analyse: which, of several", "NAME"},
    {"report", 0, POPT_ARG_STRING, &given.report, 0, "analyse: also write an HTML page", "FILE"},
    {"model", 0, POPT_ARG_STRING, &given.model, 0, "set-point: the model to hold", "FILE"},
    {"question", 0, POPT_ARG_STRING, &given.question, 0,
     "set-point: what to make most of (default: fun)", "NAME"},
    {"json", 0, POPT_ARG_NONE, &given.json, 0, "print one JSON object"},
    POPT_TABLEEND,
};

/* Misuse ends the process. */
static long count_within(const char *flag, const char *text, long usual, long least, long most)
{
    long count = text ? count_from(flag, text) : usual;
    if (count < least || count > most)
        exit(command_misuse("%s is from %ld to %ld", flag, least, most));
    return count;
}

static int chosen_seed(void)
{
    return (int)count_within("--seed", given.seed, 1, 0, INT32_MAX);
}

static size_t chosen_participants(size_t usual)
{
    return (size_t)count_within("--participants", given.participants, (long)usual, 1,
                                PARTICIPANTS_MOST);
}

/* Takes over `result`, which is NULL after a failure. */
static int finish(json_t *result, void (*print)(const json_t *), const struct problem *problem)
{
    if (!result)
        return command_fail(problem);
    if (given.json)
        command_print_json(json_incref(result));
    else
        print(result);
    json_decref(result);
    return EXIT_SUCCESS;
}

static json_t *read_setup(struct problem *problem)
{
    if (!given.config)
        return steering_read(NULL, problem);
    struct config *config = config_load(given.config, problem);
    if (!config)
        return NULL;
    json_t *setup = config->station_count ? json_incref(config->stations[0].setup) : NULL;
    problem_set(problem, "%s has no station", given.config);
    config_free(config);
    return setup;
}

/* With `checked`, it must suit the station too. */
static int show_study(const char *name, bool checked, void (*print)(const struct study *))
{
    struct problem problem;
    struct study *study = study_load(name, &problem);
    json_t *setup = study && checked ? read_setup(&problem) : NULL, *warnings = json_array();
    /* Goals depend on the station's own models. */
    for (size_t i = 0; setup && !given.config && i < study->procedure.design.conditions; i++) {
        free(study->conditions[i].goal);
        study->conditions[i].goal = NULL;
    }
    bool sound = checked ? setup && !study_check(study, setup, warnings, &problem) : study != NULL;
    for (size_t i = 0; sound && i < json_array_size(warnings); i++)
        command_warn("%s", json_string_value(json_array_get(warnings, i)));
    if (sound && given.json)
        command_print_json(schedule_describe(study));
    else if (sound)
        print(study);
    json_decref(warnings);
    json_decref(setup);
    study_free(study);
    return sound ? EXIT_SUCCESS : command_fail(&problem);
}

static int check(const char *const *operands)
{
    return show_study(operands[0], true, schedule_print_summary);
}

static int schedule(const char *const *operands)
{
    return show_study(operands[0], false, schedule_print);
}

static void print_simulated(const json_t *result)
{
    printf("%lld SIMULATED players took part, in %s\n",
           (long long)row_integer(result, "participants"), given.database);
}

static int simulate(const char *const *operands)
{
    if (!given.database)
        return command_misuse("simulate needs --database");
    uint64_t seed = (uint64_t)chosen_seed();
    size_t participants = chosen_participants(1);
    struct problem problem;
    json_t *setup = read_setup(&problem);
    struct study *study = setup ? study_load(operands[0], &problem) : NULL;
    long count = -1;
    if (study && !study_check(study, setup, NULL, &problem)) {
        if (given.participants)
            study->participants = participants;
        struct simulation simulation = {study, setup, seed, given.ignore_camera, given.effects};
        count = simulation_run(&simulation, given.database, &problem);
    }
    study_free(study);
    json_decref(setup);
    return finish(
        count < 0 ? NULL : json_pack("{sb sI}", "simulated", 1, "participants", (json_int_t)count),
        print_simulated, &problem);
}

static int analyse(const char *const *operands UNUSED)
{
    if (!given.database)
        return command_misuse("analyse needs --database");
    struct problem problem;
    json_t *analysis = analysis_run(given.database, given.study, &problem);
    if (analysis && given.report) {
        struct report *report = report_new("Conditions compared");
        analysis_report(report, analysis);
        if (report_finish(report, given.report, &problem)) {
            json_decref(analysis);
            analysis = NULL;
        }
    }
    return finish(analysis, analysis_print, &problem);
}

static void print_set_point(const json_t *result)
{
    printf("goal = %s\n; %.0f%% of %lld clear%s answers chose the game nearer to it. The level was "
           "fitted to these answers.\n",
           row_text(result, "goal"), 100 * row_number(result, "agreement"),
           (long long)row_integer(result, "pairs"),
           json_is_true(json_object_get(result, "simulated")) ? " SIMULATED" : "");
}

static int set_point(const char *const *operands UNUSED)
{
    if (!given.database || !given.model)
        return command_misuse("set-point needs --database and --model");
    struct problem problem;
    return finish(set_point_find(given.database, given.model,
                                 given.question ? given.question : "fun", &problem),
                  print_set_point, &problem);
}

static int circle(const char *const *operands)
{
    struct circle plan = {operands[0], chosen_seed(), chosen_participants(NEW_PLAYERS)};
    if (plan.seed >= 1 << 30)
        return command_misuse("a circle's --seed is below 2^30");
    struct problem problem;
    return finish(circle_run(&plan, &problem), circle_print, &problem);
}

static int run(int count, const char *const *operands)
{
    static const struct action actions[] = {
        {"check", "STUDY", 1, 1, "config json", check},
        {"schedule", "STUDY", 1, 1, "json", schedule},
        {"simulate", "STUDY", 1, 1, "database config effect ignore-camera participants seed json",
         simulate},
        {"analyse", "", 0, 0, "database study report json", analyse},
        {"set-point", "", 0, 0, "database model question json", set_point},
        {"circle", "NEW_FOLDER", 1, 1, "participants seed json", circle},
    };
    return action_dispatch(actions, COUNT_OF(actions), options, count, operands);
}

const struct command study_command = {
    .name = "study",
    .operands =
        "check STUDY | schedule STUDY | simulate STUDY | analyse | set-point | circle NEW_FOLDER",
    .summary = "check, schedule, simulate or analyse a study",
    .options = options,
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
