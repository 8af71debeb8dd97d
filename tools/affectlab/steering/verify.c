#include "tools/affectlab/steering/verify.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/lib/store/outputs.h"
#include "model/base/memory.h"
#include "tools/command/command.h"

/* The same build gives the same bits; another maths library may round differently. */
#define TOLERANCE 1e-9

/* One table's rows, read in step with the replay. Each starts with its time. */
struct cursor {
    const char *table;
    sqlite3_stmt *rows;
    int pending; /* as database_step last returned */
    json_int_t compared, different;
    bool row_differs;
    struct verdict *verdict;
};

struct verdict {
    struct cursor cursors[OUTPUT_TABLE_COUNT];
    double largest_error;
    struct problem first_difference;
    struct problem *problem;
};

static bool is_first_difference(struct cursor *cursor)
{
    cursor->row_differs = true;
    return !cursor->verdict->first_difference.text[0];
}

static void expect_number(struct cursor *cursor, int column, double value)
{
    double stored = database_number(cursor->rows, column);
    double error = fabs(stored - value) / fmax(1, fabs(stored));
    cursor->verdict->largest_error = fmax(cursor->verdict->largest_error, error);
    if (!(error <= TOLERANCE || (isnan(stored) && isnan(value))) && is_first_difference(cursor))
        problem_set(&cursor->verdict->first_difference, "%s.%s at %.3f s is %.12g, but now %.12g",
                    cursor->table, sqlite3_column_name(cursor->rows, column),
                    database_number(cursor->rows, 0), stored, value);
}

static const char *stored_text(const struct cursor *cursor, int column)
{
    const char *text = (const char *)sqlite3_column_text(cursor->rows, column);
    return text ? text : "";
}

static void expect_text(struct cursor *cursor, int column, const char *text)
{
    if (strcmp(stored_text(cursor, column), text) != 0 && is_first_difference(cursor))
        problem_set(&cursor->verdict->first_difference, "%s.%s at %.3f s is '%s', but now '%s'",
                    cursor->table, sqlite3_column_name(cursor->rows, column),
                    database_number(cursor->rows, 0), stored_text(cursor, column), text);
}

static void finish_row(struct cursor *cursor)
{
    cursor->compared++;
    cursor->different += cursor->row_differs;
    cursor->row_differs = false;
    cursor->pending = database_step(cursor->rows, cursor->verdict->problem);
}

/* Rows before `time` were not made again, and so differ. True when the next is at `time`. */
static bool reach(struct cursor *cursor, double time)
{
    while (cursor->pending > 0 && !(database_number(cursor->rows, 0) >= time - TOLERANCE)) {
        if (is_first_difference(cursor))
            problem_set(&cursor->verdict->first_difference,
                        "the row of %s at %.3f s does not follow from the stored samples",
                        cursor->table, database_number(cursor->rows, 0));
        finish_row(cursor);
    }
    return cursor->pending > 0 && database_number(cursor->rows, 0) <= time + TOLERANCE;
}

static void check_beats(struct cursor *cursor, const struct body_update *body)
{
    for (const struct beat *beat = body->beats; beat != body->beats + body->beat_count; beat++)
        for (; reach(cursor, beat->time); finish_row(cursor)) {
            expect_number(cursor, 1, beat->interval_s);
            expect_number(cursor, 2, beat->amplitude);
        }
}

static void check_quality(struct cursor *cursor, const struct update *update)
{
    expect_number(cursor, 1, update->body->quality.score);
    expect_text(cursor, 2, signal_state_name(update->body->quality.bvp));
    expect_text(cursor, 3, signal_state_name(update->body->quality.sc));
    expect_number(cursor, 4, update->body->heart_rate_bpm);
}

static void check_features(struct cursor *cursor, const struct update *update)
{
    for (int column = 1; column < sqlite3_column_count(cursor->rows); column++) {
        int feature =
            name_find(sqlite3_column_name(cursor->rows, column), feature_names, FEATURE_COUNT);
        if (feature >= 0)
            expect_number(cursor, column, update->features->value[feature]);
    }
}

static void check_estimate(struct cursor *cursor, const struct update *update)
{
    const struct estimate *estimate = update_estimate(update, stored_text(cursor, 1));
    expect_text(cursor, 1, estimate ? estimate->state : "not estimated");
    if (!estimate)
        return;
    expect_number(cursor, 2, estimate->value);
    expect_number(cursor, 3, estimate->body_part);
    expect_number(cursor, 4, estimate->camera_part);
    expect_number(cursor, 5, estimate->target);
}

static double control_value(const struct update *update, const char *name)
{
    int at = name_find(name, update->camera.names, update->camera.count);
    return at < 0 ? NAN : update->camera.value[at];
}

static void check_camera(struct cursor *cursor, const struct update *update)
{
    expect_text(cursor, 1, camera_state_names[update->state]);
    for (int column = 2; column < sqlite3_column_count(cursor->rows); column++)
        expect_number(cursor, column,
                      control_value(update, sqlite3_column_name(cursor->rows, column)));
}

static void check_other_control(struct cursor *cursor, const struct update *update)
{
    expect_number(cursor, 2, control_value(update, stored_text(cursor, 1)));
}

static void check_probe(struct cursor *cursor, const struct update *update)
{
    static const struct learned_control none = {.drawn = NAN};
    const struct prober *prober = update->prober;
    int at = controls_find(&prober->controls, stored_text(cursor, 1));
    const struct learned_control *item = at >= 0 && prober->drew ? &prober->items[at] : &none;
    expect_number(cursor, 2, item->drawn);
    expect_number(cursor, 3, item->belief.effect);
    expect_number(cursor, 4, item->belief.sd);
}

static void (*const checks[OUTPUT_TABLE_COUNT])(struct cursor *, const struct update *) = {
    [OUTPUT_QUALITY] = check_quality,
    [OUTPUT_FEATURES] = check_features,
    [OUTPUT_ESTIMATES] = check_estimate,
    [OUTPUT_CAMERA] = check_camera,
    [OUTPUT_OTHER_CONTROLS] = check_other_control,
    [OUTPUT_PROBES] = check_probe,
};

static void check_update(void *context, const struct update *update)
{
    struct verdict *verdict = context;
    check_beats(&verdict->cursors[OUTPUT_BEATS], update->body);
    for (int table = OUTPUT_QUALITY; table < OUTPUT_TABLE_COUNT; table++) {
        struct cursor *cursor = &verdict->cursors[table];
        for (; reach(cursor, update->time); finish_row(cursor))
            checks[table](cursor, update);
    }
}

static int report(const struct verdict *verdict, int64_t session, bool as_json)
{
    json_int_t compared = 0;
    for (int table = 0; table < OUTPUT_TABLE_COUNT; table++)
        compared += verdict->cursors[table].compared;
    if (compared == 0)
        return problem_set(verdict->problem, "session %lld has no stored outputs to compare",
                           (long long)session);
    const char *difference = verdict->first_difference.text;
    json_t *counts = json_object();
    for (int table = 0; table < OUTPUT_TABLE_COUNT; table++) {
        const struct cursor *cursor = &verdict->cursors[table];
        json_object_set_new(
            counts, cursor->table,
            json_pack("{sI sI}", "rows", cursor->compared, "different", cursor->different));
        if (!as_json)
            printf("%-14s %8lld rows, %lld differ\n", cursor->table, cursor->compared,
                   cursor->different);
    }
    if (as_json)
        command_print_json(json_pack("{sI sb sf sO}", "session", (json_int_t)session, "reproduced",
                                     !difference[0], "largest_error", verdict->largest_error,
                                     "tables", counts));
    json_decref(counts);
    if (difference[0])
        return problem_set(verdict->problem, "session %lld is not reproduced: %s",
                           (long long)session, difference);
    return 0;
}

static int check_revision(sqlite3 *database, int64_t session, bool as_json, struct problem *problem)
{
    json_t *row = archive_session(database, session, problem);
    if (!row)
        return -1;
    json_int_t revision = row_integer(row, "engine_revision");
    json_decref(row);
    if (revision == ENGINE_REVISION)
        return 0;
    if (as_json)
        command_print_json(json_pack("{sI sb sI si}", "session", (json_int_t)session, "reproduced",
                                     false, "recorded_revision", revision, "engine_revision",
                                     ENGINE_REVISION));
    return problem_set(problem,
                       "session %lld was computed by revision %lld of the engine, and this is "
                       "revision %d, whose numbers differ. What was stored is intact; the version "
                       "that recorded it can verify it",
                       (long long)session, revision, ENGINE_REVISION);
}

int verify_session(sqlite3 *database, int64_t session, struct engine *engine, bool as_json,
                   struct problem *problem)
{
    if (check_revision(database, session, as_json, problem))
        return -1;
    struct verdict verdict = {.problem = problem};
    bool failed = false;
    for (int table = 0; table < OUTPUT_TABLE_COUNT && !failed; table++) {
        struct cursor *cursor = &verdict.cursors[table];
        *cursor =
            (struct cursor){output_table_names[table],
                            outputs_select(database, table, session, problem), .verdict = &verdict};
        cursor->pending = cursor->rows ? database_step(cursor->rows, problem) : -1;
        failed = cursor->pending < 0;
    }
    failed = failed || archive_replay(database, session, engine, check_update, &verdict, problem);
    for (int table = 0; table < OUTPUT_TABLE_COUNT; table++) {
        if (!failed)
            reach(&verdict.cursors[table], INFINITY);
        failed |= verdict.cursors[table].pending < 0;
        sqlite3_finalize(verdict.cursors[table].rows);
    }
    return failed ? -1 : report(&verdict, session, as_json);
}
