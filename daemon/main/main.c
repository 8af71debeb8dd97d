/* affectd: the command line. */
#include <popt.h>
#include <stdlib.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/places.h"
#include "daemon/main/daemon.h"
#include "daemon/main/demo.h"
#include "daemon/main/services.h"

#define EXIT_MISUSED 2

static struct {
    char *config, *replay, *speed, *database;
    int check, demo, version, help;
} given;

static const struct poptOption options[] = {
    {"config", 'c', POPT_ARG_STRING, &given.config, 0,
     "run from this file (default: " CONFIG_DEFAULT_PATH ")", "FILE"},
    {"check", 0, POPT_ARG_NONE, &given.check, 0,
     "check the config and the files that it names, then exit", NULL},
    {"demo", 0, POPT_ARG_NONE, &given.demo, 0, "run a simulated player, with no config", NULL},
    {"replay", 0, POPT_ARG_STRING, &given.replay, 0, "play a recording, with no config, then exit",
     "REC.csv"},
    {"speed", 0, POPT_ARG_STRING, &given.speed, 0,
     "for --demo and --replay: times real time, or max (default: 1)", "X"},
    {"database", 'd', POPT_ARG_STRING, &given.database, 0,
     "for --demo and --replay (default: in a new temporary folder)", "FILE"},
    {"version", 0, POPT_ARG_NONE, &given.version, 0, "print the version", NULL},
    {"help", 'h', POPT_ARG_NONE, &given.help, 0, "show this help", NULL},
    POPT_TABLEEND,
};

static int read_options(int argc, const char **argv, struct problem *problem)
{
    poptContext context = poptGetContext("affectd", argc, argv, options, 0);
    int status = poptGetNextOpt(context), result = 0;
    if (status < -1)
        result = problem_set(problem, "%s: %s", poptBadOption(context, 0), poptStrerror(status));
    else if (poptPeekArg(context))
        result = problem_set(problem, "unexpected '%s'", poptPeekArg(context));
    else if (given.help)
        poptPrintHelp(context, stdout, 0);
    else if ((given.config != NULL) + (given.replay != NULL) + given.demo > 1)
        result = problem_set(problem, "give only one of --config, --demo and --replay");
    else if ((given.speed || given.database) && !given.demo && !given.replay)
        result = problem_set(problem, "--speed and --database go with --demo or --replay");
    poptFreeContext(context);
    return result;
}

static int report_check(struct checked_config *checked)
{
    size_t index;
    json_t *warning;
    json_array_foreach (checked->warnings, index, warning)
        log_warning("%s", json_string_value(warning));
    size_t count = checked->config->station_count;
    printf("%s: ok, %zu station%s\n", checked->config->path, count, count == 1 ? "" : "s");
    checked_config_free(checked);
    return EXIT_SUCCESS;
}

int main(int argc, const char **argv)
{
    struct problem problem;
    if (read_options(argc, argv, &problem) < 0) {
        log_error("%s; see affectd --help", problem.text);
        return EXIT_MISUSED;
    }
    if (given.help)
        return EXIT_SUCCESS;
    if (given.version) {
        printf("affectd %s\n", affectd_version);
        return EXIT_SUCCESS;
    }

    struct daemon_options run = {.config_is_file = !given.demo && !given.replay};
    struct config *config;
    if (run.config_is_file) {
        config = config_load(given.config ? given.config : CONFIG_DEFAULT_PATH, &problem);
    } else {
        config = demo_config(&(struct demo){given.replay, given.speed, given.database}, &problem);
        run.stop_with_sources = true;
        run.introduce = demo_introduce;
        run.show = demo_show;
    }
    struct checked_config *checked = checked_config_create(config, all_services, &problem);
    if (!checked) {
        log_error("%s", problem.text);
        return EXIT_FAILURE;
    }
    return given.check ? report_check(checked) : daemon_run(checked, &run);
}
