#include "tools/affectlab/study/circle.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "proto/files/output.h"
#include "proto/json/file.h"
#include "tools/affectlab/study/analysis.h"

#define RESULT_MOST_BYTES ((size_t)64 << 20)
/* A loop that is to act within a 90 s game cannot average over all of it. */
#define WINDOW_S "20"
#define ARGUMENTS(...) ((const char *const[]){"affectlab", __VA_ARGS__, "--json", NULL})

/* Each stage is the command that a researcher would type, run in the circle's folder. */
struct stage {
    const char *output; /* the file that takes its JSON */
    pid_t process;
};

static struct stage start(const char *output, const char *const *arguments)
{
    for (const char *const *word = arguments; *word; word++)
        (void)fprintf(stderr, "%s%c", *word, word[1] ? ' ' : '\n');
    struct stage stage = {output, -1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT, 0666);
    /* Training's many warnings are in its JSON and its report too. */
    if (strcmp(arguments[1], "train") == 0)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "training.log",
                                         O_WRONLY | O_CREAT, 0666);
    if (posix_spawn(&stage.process, "/proc/self/exe", &actions, NULL, (char *const *)arguments,
                    environ))
        stage.process = -1;
    posix_spawn_file_actions_destroy(&actions);
    return stage;
}

/* Adds what the stage printed to `result`, under `key` unless that is NULL. */
static int finish(struct stage stage, json_t *result, const char *key, struct problem *problem)
{
    int status = -1;
    if (stage.process < 0 || waitpid(stage.process, &status, 0) < 0 || status != 0)
        return problem_set(problem, "the stage that writes %s failed; see above, or training.log",
                           stage.output);
    if (!key)
        return 0;
    return json_object_set_new(result, key,
                               json_file_read(stage.output, RESULT_MOST_BYTES, problem));
}

static int write_config(const char *goal, struct problem *problem)
{
    char *text =
        text_format("; Trained on SIMULATED players.\n[station p1]\ndriver = sim\n"
                    "models = models\nwindow = " WINDOW_S "\ngoal = %s\nstudy = adapting\n",
                    goal);
    int status = output_write("trained.conf", text, strlen(text), problem);
    free(text);
    return status;
}

static int train(const char *seed, json_t *result, struct problem *problem)
{
    return finish(start("paper.json", ARGUMENTS("study", "simulate", "camera-paper", "--database",
                                                "paper.db", "--seed", seed)),
                  result, "paper", problem) ||
           finish(start("training.json",
                        ARGUMENTS("train", "--database", "paper.db", "--without-variant",
                                  "low-walls", "--relative", "--camera-weights", "alone",
                                  "--window", WINDOW_S, "--features", "hr_mean,sc_mean", "--select",
                                  "none", "--permutations", "0", "--seed", seed, "--out", "models/",
                                  "--report", "training.html")),
                  result, "training", problem) ||
           finish(start("set-point.json",
                        ARGUMENTS("study", "set-point", "--database", "paper.db", "--model",
                                  "models/excitement.json", "--question", "fun")),
                  result, "set_point", problem) ||
           write_config(row_text(json_object_get(result, "set_point"), "goal"), problem);
}

static int try_out(const char *seed, const char *players, json_t *result, struct problem *problem)
{
    struct stage heeding =
        start("adapting.json",
              ARGUMENTS("study", "simulate", "adapting", "--config", "trained.conf",
                        "--participants", players, "--seed", seed, "--database", "adapting.db"));
    struct stage ignoring =
        start("ignoring.json", ARGUMENTS("study", "simulate", "adapting", "--config",
                                         "trained.conf", "--participants", players, "--seed", seed,
                                         "--database", "ignoring.db", "--ignore-camera"));
    int status = finish(heeding, result, NULL, problem);
    return finish(ignoring, result, NULL, problem) || status ||
           json_object_set_new(result, "adapting", analysis_run("adapting.db", NULL, problem)) ||
           json_object_set_new(result, "ignoring", analysis_run("ignoring.db", NULL, problem));
}

static const struct {
    const char *key, *heading;
} worlds[] = {
    {"adapting", "New players"},
    {"ignoring", "New players who ignore the camera"},
};

static char *training_summary(const json_t *result)
{
    const json_t *states = json_object_get(json_object_get(result, "training"), "states");
    return text_format(
        "%lld simulated players took the camera paper's study. The excitement model trained on it "
        "has a nested accuracy of %.0f%%, and their answers on fun set the goal: %s.",
        (long long)row_integer(json_object_get(result, "paper"), "participants"),
        100 * row_number(json_object_get(states, "excitement"), "accuracy"),
        row_text(json_object_get(result, "set_point"), "goal"));
}

static int write_report(const json_t *result, struct problem *problem)
{
    struct report *report = report_new("The whole circle, simulated");
    char *summary = training_summary(result);
    report_paragraph(report, "%s", summary);
    free(summary);
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        report_heading(report, "%s", worlds[i].heading);
        analysis_report(report, json_object_get(result, worlds[i].key));
    }
    return report_finish(report, "circle.html", problem);
}

json_t *circle_run(const struct circle *circle, struct problem *problem)
{
    if (mkdir(circle->folder, 0777) || chdir(circle->folder)) {
        problem_set(problem, "cannot make the new folder %s: %s", circle->folder, strerror(errno));
        return NULL;
    }
    /* Even and odd, so that no new player of any circle was trained on. */
    char *training_seed = text_format("%d", 2 * circle->seed);
    char *trial_seed = text_format("%d", 2 * circle->seed + 1);
    char *players = text_format("%zu", circle->new_players);
    json_t *result = json_pack("{sb si}", "simulated", 1, "seed", circle->seed);
    if (train(training_seed, result, problem) || try_out(trial_seed, players, result, problem) ||
        write_report(result, problem)) {
        json_decref(result);
        result = NULL;
    }
    free(training_seed);
    free(trial_seed);
    free(players);
    return result;
}

void circle_print(const json_t *result)
{
    char *summary = training_summary(result);
    puts(summary);
    free(summary);
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        printf("\n== %s ==\n", worlds[i].heading);
        analysis_print(json_object_get(result, worlds[i].key));
    }
    puts("\nThe folder holds the databases, the models, trained.conf and circle.html.");
}
