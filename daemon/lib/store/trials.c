#include "daemon/lib/store/trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/trial_windows.h"
#include "model/base/memory.h"
#include "model/base/quantile.h"

#define SHORT_TRIALS_SHARE 0.1

const char *const trial_exclusion_names[TRIAL_EXCLUSION_COUNT] = {
    "", "excluded session", "spoiled", "unfinished", "too short", "poor signal",
};

const char *const stored_choice_names[STORED_RATING + 1] = {
    "first", "second", "both", "neither", "rating",
};

const char *const control_origin_names[CONTROL_ORIGIN_COUNT] = {"assigned", "adapted", "unseen"};

int trial_rules_read(struct trial_rules *rules, double window_s, bool whole,
                     double least_good_share, struct problem *problem)
{
    *rules = (struct trial_rules){window_s, least_good_share, whole ? COVER_WHOLE : COVER_END};
    if (window_s == NOT_GIVEN) {
        rules->window_s = WINDOW_DEFAULT_S;
        rules->coverage = whole ? COVER_WHOLE : COVER_BY_ORIGIN;
    }
    if (!(rules->window_s >= WINDOW_SHORTEST_S && rules->window_s <= WINDOW_LONGEST_S))
        return problem_set(problem, "--window must be from %g to %g seconds", WINDOW_SHORTEST_S,
                           WINDOW_LONGEST_S);
    if (least_good_share != NOT_GIVEN && !(least_good_share >= 0 && least_good_share <= 1))
        return problem_set(problem, "--least-good must be from 0 to 1");
    return 0;
}

static int add_lengths(json_t *lengths, const char *path, bool of_all, struct problem *problem)
{
    sqlite3 *database = database_open(path, DATABASE_READ, problem);
    if (!database)
        return -1;
    json_t *more = database_column(
        database,
        "SELECT end_time - start_time FROM trials t JOIN sessions s USING (session)"
        " WHERE t.status = 'complete' AND end_time > start_time AND excluded IS NULL"
        " AND (? OR s.status = 'imported')",
        json_pack("[i]", of_all), problem);
    int result = more ? json_array_extend(lengths, more) : problem_prefix(problem, "%s: ", path);
    json_decref(more);
    sqlite3_close(database);
    return result;
}

int trial_rules_fit(struct trial_rules *rules, const char *const *paths, struct problem *problem)
{
    json_t *found = json_array();
    int result = 0;
    for (; *paths && result == 0 && rules->coverage != COVER_END; paths++)
        result = add_lengths(found, *paths, rules->coverage == COVER_WHOLE, problem);
    size_t count = json_array_size(found);
    double *lengths = allocate(count, sizeof *lengths);
    for (size_t i = 0; i < count; i++)
        lengths[i] = json_number_value(json_array_get(found, i));
    sample_sort(lengths, count);
    if (count)
        rules->window_s = clamp(floor(lengths[(size_t)(SHORT_TRIALS_SHARE * (double)count)]),
                                WINDOW_SHORTEST_S, rules->window_s);
    free(lengths);
    json_decref(found);
    return result;
}

double trial_assigned_value(const struct stored_trial *trial, const char *name)
{
    const struct trial_control *control = trial_find_control(trial, name);
    return control && control->origin == CONTROL_ASSIGNED ? control->value : NAN;
}

/* One call of trial_set_add. JSON objects serve as hash tables of indexes into the set. */
struct gathering {
    struct trial_set *set;
    sqlite3 *database;
    const char *path;
    const struct trial_rules *rules;
    json_t *trials_by_uuid; /* UUID -> {trial number -> index} */
    json_t *answers_by_subject;
};

static void index_trial(struct gathering *gathering, size_t index)
{
    const struct stored_trial *trial = &gathering->set->trials[index];
    json_t *numbers = json_object_get(gathering->trials_by_uuid, trial->session_uuid);
    if (!numbers)
        json_object_set_new(gathering->trials_by_uuid, trial->session_uuid,
                            numbers = json_object());
    char number[16];
    snprintf(number, sizeof number, "%d", trial->order);
    json_object_set_new(numbers, number, json_integer((json_int_t)index));
}

/* The index as a JSON integer, or NULL. */
static json_t *find_trial(const struct gathering *gathering, const char *uuid, const char *number)
{
    return json_object_get(json_object_get(gathering->trials_by_uuid, uuid), number);
}

static bool has_text(const json_t *row, const char *column, const char *text)
{
    return row_text(row, column) && strcmp(row_text(row, column), text) == 0;
}

static void judge_record(struct stored_trial *trial, const json_t *session, const json_t *row)
{
    if (row_text(session, "excluded")) {
        trial->exclusion = TRIAL_SESSION_EXCLUDED;
        trial->exclusion_detail = text_copy(row_text(session, "excluded"));
    } else if (row_integer(row, "spoiled")) {
        trial->exclusion = TRIAL_SPOILED;
        trial->exclusion_detail = text_copy(row_text(row, "reason"));
    } else if (isnan(trial->end_time)) {
        trial->exclusion = TRIAL_UNFINISHED;
    }
}

static void add_trial(struct gathering *gathering, const json_t *session, const char *participant,
                      const json_t *row)
{
    struct trial_set *set = gathering->set;
    set->trials =
        reserve(set->trials, &set->trial_capacity, set->trial_count + 1, sizeof *set->trials);
    struct stored_trial *trial = &set->trials[set->trial_count];
    *trial = (struct stored_trial){
        .database = text_copy(gathering->path),
        .session = row_integer(session, "session"),
        .session_uuid = text_copy(row_text(session, "uuid")),
        .participant = text_copy(participant),
        .simulated = row_integer(session, "simulated") != 0,
        .imported = has_text(session, "status", "imported"),
        .replayed = has_text(session, "driver", "replay"),
        .order = (int)row_integer(row, "trial"),
        .name = text_copy(row_text(row, "name")),
        .condition = text_copy(row_text(row, "condition")),
        .start_time = row_number(row, "start_time"),
        .end_time = row_number(row, "end_time"),
    };
    enum trial_coverage coverage = gathering->rules->coverage;
    trial->whole = coverage == COVER_WHOLE || (coverage == COVER_BY_ORIGIN && trial->imported);
    judge_record(trial, session, row);
    index_trial(gathering, set->trial_count++);
}

static int add_trials(struct gathering *gathering, const json_t *session, struct problem *problem)
{
    int64_t number = row_integer(session, "session");
    char *participant = archive_participant(gathering->database, number, problem);
    if (!participant)
        return -1;
    json_t *rows = database_query(
        gathering->database,
        "SELECT *, status = 'spoiled' AS spoiled FROM trials WHERE session = ? ORDER BY trial",
        session_parameter(number), problem);
    int result = rows ? 0 : -1;
    size_t count = json_array_size(rows);
    for (size_t i = 0; i < count; i++)
        add_trial(gathering, session, participant, json_array_get(rows, i));
    if (count > 0)
        result = trial_windows_measure(gathering->database,
                                       gathering->set->trials + gathering->set->trial_count - count,
                                       count, gathering->rules, problem);
    json_decref(rows);
    free(participant);
    return result;
}

/* Replaces any earlier answer to that question about those trials, in either order. */
static void keep_answer(struct gathering *gathering, struct stored_answer answer)
{
    struct trial_set *set = gathering->set;
    bool rising = answer.first < answer.second;
    char *subject = text_format("%zu %zu %s", rising ? answer.first : answer.second,
                                rising ? answer.second : answer.first, answer.question);
    json_t *earlier = json_object_get(gathering->answers_by_subject, subject);
    size_t index = earlier ? (size_t)json_integer_value(earlier) : set->answer_count++;
    set->answers =
        reserve(set->answers, &set->answer_capacity, set->answer_count, sizeof *set->answers);
    if (earlier)
        free(set->answers[index].question);
    set->answers[index] = answer;
    json_object_set_new(gathering->answers_by_subject, subject, json_integer((json_int_t)index));
    free(subject);
}

static int add_answer(struct gathering *gathering, const json_t *row, struct problem *problem)
{
    const char *choice_name = row_text(row, "choice");
    int choice = choice_name ? name_choose("choice", choice_name, stored_choice_names,
                                           STORED_RATING, problem)
                             : STORED_RATING;
    if (choice < 0)
        return problem_prefix(problem, "an answer to '%s': ", row_text(row, "question"));
    json_t *second = find_trial(gathering, row_text(row, "second_uuid"), row_text(row, "second"));
    json_t *first = choice == STORED_RATING ? second
                                            : find_trial(gathering, row_text(row, "first_uuid"),
                                                         row_text(row, "first"));
    if (!first || !second) {
        gathering->set->orphan_answers++;
        return 0;
    }
    keep_answer(gathering, (struct stored_answer){
                               .question = text_copy(row_text(row, "question")),
                               .choice = choice,
                               .rating = choice == STORED_RATING ? row_number(row, "rating") : NAN,
                               .first = (size_t)json_integer_value(first),
                               .second = (size_t)json_integer_value(second),
                           });
    return 0;
}

static int add_answers(struct gathering *gathering, const json_t *session, struct problem *problem)
{
    json_t *rows =
        database_query(gathering->database,
                       "SELECT question, choice, rating,"
                       " (SELECT uuid FROM sessions WHERE session = first_session) AS first_uuid,"
                       " (SELECT uuid FROM sessions WHERE session = second_session) AS second_uuid,"
                       " first_trial || '' AS first, second_trial || '' AS second"
                       " FROM answers WHERE session = ? ORDER BY time, rowid",
                       session_parameter(row_integer(session, "session")), problem);
    int result = rows ? 0 : -1;
    for (size_t i = 0; i < json_array_size(rows) && result == 0; i++)
        result = add_answer(gathering, json_array_get(rows, i), problem);
    json_decref(rows);
    return result;
}

int trial_set_gather(struct trial_set *set, sqlite3 *database, const char *path,
                     const json_t *sessions, const struct trial_rules *rules,
                     struct problem *problem)
{
    struct gathering gathering = {set, database, path, rules, json_object(), json_object()};
    for (size_t i = 0; i < set->trial_count; i++)
        index_trial(&gathering, i);
    int result = 0;
    for (size_t i = 0; i < json_array_size(sessions) && result == 0; i++) {
        const json_t *session = json_array_get(sessions, i);
        if (json_object_get(gathering.trials_by_uuid, row_text(session, "uuid")))
            set->repeated_sessions++;
        else if (add_trials(&gathering, session, problem) != 0 ||
                 add_answers(&gathering, session, problem) != 0)
            result = problem_prefix(problem, "%s: ", path);
    }
    json_decref(gathering.trials_by_uuid);
    json_decref(gathering.answers_by_subject);
    return result;
}

int trial_set_add(struct trial_set *set, const char *path, int64_t session,
                  const struct trial_rules *rules, struct problem *problem)
{
    sqlite3 *database = archive_snapshot(path, problem);
    if (!database)
        return -1;
    json_t *sessions = session ? json_pack("[o]", archive_session(database, session, problem))
                               : archive_sessions(database, problem);
    int result = sessions ? trial_set_gather(set, database, path, sessions, rules, problem)
                          : problem_prefix(problem, "%s: ", path);
    json_decref(sessions);
    sqlite3_close(database);
    return result;
}

void trial_set_release(struct trial_set *set)
{
    for (size_t i = 0; i < set->trial_count; i++) {
        struct stored_trial *trial = &set->trials[i];
        free(trial->database);
        free(trial->session_uuid);
        free(trial->participant);
        free(trial->name);
        free(trial->condition);
        free(trial->exclusion_detail);
        free(trial->controls);
        json_decref(trial->game_inputs);
    }
    for (size_t i = 0; i < set->answer_count; i++)
        free(set->answers[i].question);
    free(set->trials);
    free(set->answers);
    *set = (struct trial_set){0};
}
