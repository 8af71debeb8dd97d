#include "tools/affectlab/data/import_rows.h"

#include <math.h>

#include "daemon/lib/store/row.h"

#define FLUSH_BYTES (1 << 20)

struct import {
    struct session_rows rows;
    struct body *body;
};

static void add_update(void *context, const struct body_update *body_update)
{
    struct import *import = context;
    struct feature_set features;
    struct update update = {.time = body_update->sample.time, .body = body_update};
    if (body_update->new_second) {
        body_features(import->body, WINDOW_DEFAULT_S, &features);
        update.features = &features;
    }
    /* No camera was steered, so none is ever due. */
    import->rows.camera_state = update.state;
    import->rows.camera_due_time = INFINITY;
    rows_add_update(&import->rows, &update, import->body);
}

static int add_samples(sqlite3 *database, struct import *import, struct intake *intake,
                       struct problem *problem)
{
    struct intake_sample next;
    int status;
    while ((status = intake_next(intake, &next, problem)) > 0) {
        rows_add_sample(&import->rows, &next.sample, next.arrival, next.raw);
        body_push(import->body, &next.sample, add_update, import);
        if (import->rows.batch->size > FLUSH_BYTES &&
            rows_flush(database, import->rows.batch, problem) != 0)
            return -1;
    }
    return status;
}

static void add_markers_and_gaps(struct session_rows *rows, const struct intake *intake)
{
    size_t index;
    json_t *row;
    json_array_foreach (intake->markers, index, row)
        rows_add_event(rows, row_number(row, "time"), row_text(row, "name"),
                       row_number(row, "value"), NULL, "import");
    json_array_foreach (intake->gaps, index, row) {
        double lost = row_number(row, "lost_samples");
        rows_add_gap(rows, row_number(row, "start_time"), row_number(row, "end_time"),
                     isnan(lost) ? -1 : (long)lost, "missing from the file");
    }
}

int64_t import_rows(sqlite3 *database, struct intake *intake, const struct session_facts *facts,
                    struct problem *problem)
{
    int64_t session = rows_next_session(database, problem);
    if (session < 0)
        return -1;
    struct batch batch = {0};
    struct import import = {rows_begin_session(&batch, session, facts), body_create()};
    int result = add_samples(database, &import, intake, problem);
    if (result == 0) {
        add_markers_and_gaps(&import.rows, intake);
        rows_end_session(&import.rows, fmax(intake->last_time, 0), "imported", NULL);
        result = rows_flush(database, &batch, problem);
    }
    body_destroy(import.body);
    batch_free(&batch);
    return result == 0 ? session : -1;
}
