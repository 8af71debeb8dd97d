#include "daemon/lib/store/study_results.h"

json_t *study_results_definitions(sqlite3 *database, struct problem *problem)
{
    return database_query(database,
                          "SELECT study, definition, max(session) FROM study_participants"
                          " GROUP BY study",
                          NULL, problem);
}

json_t *study_results_answers(sqlite3 *database, const char *study, struct problem *problem)
{
    return database_query(
        database,
        "SELECT enrolment_session, question, choice, coalesce(first_condition, '') AS one,"
        " coalesce(second_condition, '') AS other, iif(simulated,"
        "  json_extract(a.data, '$.simulated.enjoyment')"
        "  - json_extract(b.data, '$.simulated.enjoyment'), NULL) AS gain"
        " FROM study_answers"
        " JOIN trials a ON a.session = first_session AND a.trial = first_trial"
        " JOIN trials b ON b.session = second_session AND b.trial = second_trial WHERE study = ?",
        json_pack("[s]", study), problem);
}

json_t *study_results_counts(sqlite3 *database, const char *study, struct problem *problem)
{
    return database_row(
        database,
        "WITH people AS (SELECT * FROM study_participants JOIN sessions USING (session)"
        "                WHERE study = ?1),"
        " log AS (SELECT l.* FROM study_log l JOIN people ON people.session = enrolment_session),"
        " adapted AS (SELECT json_extract(data, '$.adapting_share') AS share FROM log JOIN trials"
        "  USING (session, trial) WHERE adaptive AND status = 'complete')"
        " SELECT (SELECT count(DISTINCT enrolment_session) FROM study_answers WHERE study = ?1)"
        "  AS participants, (SELECT count(*) FROM people) AS enrolled,"
        " (SELECT count(*) FROM people WHERE slot = 0) AS pilots,"
        " (SELECT count(*) FROM people WHERE simulated) AS simulated_participants,"
        " (SELECT count(DISTINCT definition) FROM people) AS versions,"
        " (SELECT count(*) FROM log WHERE action = 'replace') AS replaced,"
        " (SELECT count(*) FROM log JOIN trials USING (session, trial) WHERE status = 'spoiled')"
        "  AS spoiled_trials,"
        " (SELECT avg(share) FROM adapted) AS adapting_share,"
        " (SELECT count(*) FROM adapted WHERE share < 0.5) AS unadapted_trials",
        json_pack("[s]", study), problem);
}

json_t *study_results_sessions(sqlite3 *database, const char *study, struct problem *problem)
{
    return database_query(
        database,
        "SELECT * FROM sessions WHERE session IN (SELECT l.session FROM study_log l"
        " JOIN study_participants p ON p.session = l.enrolment_session"
        " WHERE study = ? AND slot > 0) ORDER BY session",
        json_pack("[s]", study), problem);
}
