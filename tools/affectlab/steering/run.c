#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/outputs.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "tools/affectlab/input/input.h"
#include "tools/affectlab/steering/options.h"
#include "tools/affectlab/steering/verify.h"
#include "tools/command/command.h"

#define DIGITS 9
#define NOTES_MOST 20

static char *database_path;
static long session;
static int verifies, explains, prints_json;

static const char *const first_columns[] = {"time", "state"};

struct output {
    struct table_writer writer;
    json_t *columns;  /* keyed by the states that have one */
    json_t *controls; /* likewise */
    json_t *notes;    /* keyed by what has been said on standard error */
    size_t row_count;
};

static void put_heading(struct output *output, const char *state, const char *ending)
{
    char *heading = text_format("%s%s", state, ending);
    table_put_text(&output->writer, heading);
    free(heading);
}

static void write_header(struct output *output, const struct update *update)
{
    for (size_t i = 0; i < update->estimate_count; i++)
        json_object_set_new(output->columns, update->estimates[i].state, json_true());
    table_put_names(&output->writer, first_columns, COUNT_OF(first_columns));
    for (size_t i = 0; i < update->camera.count; i++)
        json_object_set_new(output->controls, update->camera.names[i], json_true());
    const char *state, *control;
    json_t *unused;
    json_object_foreach (output->controls, control, unused) {
        table_put_text(&output->writer, control);
    }
    json_object_foreach (output->columns, state, unused) {
        bool taken = json_object_get(output->controls, state) ||
                     name_find(state, first_columns, COUNT_OF(first_columns)) >= 0 ||
                     strcmp(state, "reason") == 0;
        put_heading(output, state, taken ? "_estimate" : "");
        if (explains) {
            put_heading(output, state, "_body");
            put_heading(output, state, "_camera");
        }
    }
    if (explains)
        table_put_text(&output->writer, "reason");
    table_end_row(&output->writer);
}

static void note_once(struct output *output, double time, const char *what, const char *why)
{
    if (json_object_get(output->notes, why) || json_object_size(output->notes) == NOTES_MOST)
        return;
    json_object_set_new(output->notes, why, json_true());
    command_warn("%sfirst at %.1f s: %s", what, time, why);
}

static void note_trouble(struct output *output, const struct update *update)
{
    if (update->state == CAMERA_HOLDING)
        note_once(output, update->time, "holding, ", update->reason);
    for (size_t i = 0; i < update->estimate_count; i++) {
        const struct estimate *estimate = &update->estimates[i];
        if (estimate->warning && !isnan(estimate->value))
            note_once(output, update->time, "", estimate->warning);
    }
}

static void write_update(void *context, const struct update *update)
{
    static const struct estimate none = {.value = NAN, .body_part = NAN, .camera_part = NAN};
    struct output *output = context;
    struct table_writer *writer = &output->writer;
    if (output->row_count++ == 0)
        write_header(output, update);
    note_trouble(output, update);
    table_put_number(writer, update->time);
    table_put_text(writer, camera_state_names[update->state]);
    const char *state, *control;
    json_t *unused;
    json_object_foreach (output->controls, control, unused) {
        int at = name_find(control, update->camera.names, update->camera.count);
        table_put_number(writer, at < 0 ? NAN : update->camera.value[at]);
    }
    json_object_foreach (output->columns, state, unused) {
        const struct estimate *estimate = update_estimate(update, state);
        estimate = estimate ? estimate : &none;
        table_put_rounded(writer, estimate->value, DIGITS);
        if (explains) {
            table_put_rounded(writer, estimate->body_part, DIGITS);
            table_put_rounded(writer, estimate->camera_part, DIGITS);
        }
    }
    if (explains)
        table_put_text(writer, update->reason);
    table_end_row(writer);
}

static int set_up(struct engine *engine)
{
    json_t *setup;
    struct problem problem;
    int status = steering_options_read(&setup);
    if (status == EXIT_SUCCESS && change_apply(engine, "setup", setup, &problem))
        status = command_fail(&problem);
    json_decref(setup);
    return status;
}

static int run_recording(const char *path, struct engine *engine, struct output *output)
{
    int status = set_up(engine);
    if (status != EXIT_SUCCESS)
        return status;
    struct problem problem;
    if (input_check_options(&problem) != 0)
        return command_misuse("%s", problem.text);
    struct input_file *input = input_open(path, &problem);
    if (!input)
        return command_fail(&problem);
    struct sample sample;
    while (!ferror(stdout) && (status = input_next(input, &sample, &problem)) > 0) {
        json_t *numbers = input_game_numbers(input, sample.time);
        status = numbers ? change_apply(engine, "input", numbers, &problem) : 0;
        json_decref(numbers);
        if (status < 0)
            break;
        engine_push(engine, &sample, write_update, output);
    }
    input_close(input);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

/* Takes over `names`, which is NULL if reading them failed. */
static int add_columns(json_t *columns, json_t *names)
{
    int result = names ? 0 : -1;
    for (size_t i = 0; i < json_array_size(names); i++)
        json_object_set_new(columns, json_string_value(json_array_get(names, i)), json_true());
    json_decref(names);
    return result;
}

/* Models and controls may have come and gone, and each needs its column from the start. */
static int replay(sqlite3 *database, struct engine *engine, struct output *output,
                  struct problem *problem)
{
    if (add_columns(output->columns, outputs_states(database, session, problem)) ||
        add_columns(output->controls, archive_control_names(database, session, problem)))
        return -1;
    return archive_replay(database, session, engine, write_update, output, problem);
}

static int run_session(struct engine *engine, struct output *output)
{
    int status = steering_options_given() ? set_up(engine) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        return status;
    struct problem problem;
    sqlite3 *database = archive_snapshot(database_path, &problem);
    if (!database)
        return command_fail(&problem);
    status = verifies ? verify_session(database, session, engine, prints_json, &problem)
             : steering_options_given()
                 ? archive_replay_inputs(database, session, engine, write_update, output, &problem)
                 : replay(database, engine, output, &problem);
    sqlite3_close(database);
    if (status == 0)
        return EXIT_SUCCESS;
    problem_prefix(&problem, "%s: ", database_path);
    return command_fail(&problem);
}

static int run(int operand_count, const char *const *operands)
{
    if (operand_count ? database_path || session : !database_path || !session)
        return command_misuse("expected either REC.csv, or --database and --session");
    if (verifies && (operand_count || steering_options_given()))
        return command_misuse("--verify takes just --database and --session");
    if (prints_json && !verifies)
        return command_misuse("--json goes with --verify");
    struct engine *engine = required(engine_create());
    struct output output = {{.file = stdout}, json_object(), json_object(), json_object()};
    int status =
        operand_count ? run_recording(operands[0], engine, &output) : run_session(engine, &output);
    const struct update *last = engine_latest(engine);
    if (status == EXIT_SUCCESS && !verifies && output.row_count == 0)
        write_header(&output, last);
    if (status == EXIT_SUCCESS && !verifies && last->state == CAMERA_WARMING)
        command_warn("still warming at the end: %s", last->reason);
    json_decref(output.columns);
    json_decref(output.controls);
    json_decref(output.notes);
    engine_destroy(engine);
    return status;
}

static const struct poptOption options[] = {
    {"explain", 0, POPT_ARG_NONE, &explains, 0,
     "add each estimate's body part and camera part, and why the camera holds"},
    {"database", 'd', POPT_ARG_STRING, &database_path, 0, "run a stored session again", "FILE"},
    {"session", 0, POPT_ARG_LONG, &session, 0, "its number", "N"},
    {"verify", 0, POPT_ARG_NONE, &verifies, 0, "check that it gives the stored outputs"},
    {"json", 0, POPT_ARG_NONE, &prints_json, 0, "print that check as JSON"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)steering_options, 0, "Steering:"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

const struct command run_command = {
    .name = "run",
    .operands = "[REC.csv]",
    .summary = "steer the controls from a recording or a stored session",
    .options = options,
    .most_operands = 1,
    .run = run,
};
