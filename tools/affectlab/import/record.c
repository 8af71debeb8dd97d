#include "tools/affectlab/import/record.h"

#include "daemon/lib/session/session.h"
#include "daemon/lib/store/row.h"
#include "tools/affectlab/import/trials.h"

static int push_samples(struct session *session, struct input_file *input, const json_t *rest_trial,
                        json_t *warnings, struct problem *problem)
{
    struct rest rest = trials_rest_period(rest_trial, input->first_time, input->last_time);
    struct spooled_sample next;
    struct problem refusal;
    int status;
    while ((status = input_next_whole(input, &next, problem)) > 0) {
        if (next.sample.time >= rest.end_time - rest.seconds) {
            session_rest(session, rest.end_time - rest.seconds, rest.seconds);
            rest.end_time = NAN;
        }
        json_t *numbers = input_game_numbers(input, next.sample.time);
        if (numbers &&
            session_change(session, next.sample.time, "input", numbers, "import", problem))
            return -1;
        if (session_push(session, &next.sample, next.arrival, next.raw, &refusal) < 0)
            trials_warn_of_rest(rest_trial, warnings);
    }
    return status;
}

static void add_markers_and_gaps(struct session *session, const struct input_file *input)
{
    size_t index;
    json_t *row;
    json_array_foreach (input->markers, index, row)
        session_event(session, &(struct event){row_number(row, "time"), row_text(row, "name"),
                                               row_number(row, "value"), NULL, "import"});
    json_array_foreach (input->gaps, index, row) {
        double lost = row_number(row, "lost_samples");
        session_gap(session, row_number(row, "start_time"), row_number(row, "end_time"),
                    isnan(lost) ? -1 : (long)lost, "missing from the file");
    }
}

int64_t record_session(sqlite3 *database, struct input_file *input,
                       const struct session_facts *facts, const json_t *trials, const json_t *rest,
                       json_t *warnings, struct problem *problem)
{
    struct session session;
    session_init(&session, NULL);
    int64_t number =
        session_begin_in(&session, database, facts, problem) == 0 ? session.number : -1;
    if (number > 0 && push_samples(&session, input, rest, warnings, problem) != 0)
        number = -1;
    if (number > 0) {
        add_markers_and_gaps(&session, input);
        for (size_t i = 0; i < json_array_size(trials); i++)
            trials_put(&session.rows, (int64_t)i + 1, json_array_get(trials, i));
        session_end(&session, fmax(input->last_time, 0), "imported", NULL);
        if (session_flush(&session, problem) != 0)
            number = -1;
    }
    session_release(&session);
    return number;
}
