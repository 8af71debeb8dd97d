#include "daemon/lib/store/view.h"

#include <stdlib.h>

#include "model/base/memory.h"

#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)

/* The parameters are the session, `from`, `to` and a name. */
#define IN_VIEW "session = ?1 AND time BETWEEN ?2 AND ?3"
#define SPAN_IN_VIEW "session = ?1 AND start_time <= ?3 AND ifnull(end_time, ?3) >= ?2"
#define BIN(count) "CAST((time - ?2) * " NUMBER(count) " / (?3 - ?2) AS INTEGER)"
#define LISTED " LIMIT " NUMBER(VIEW_LISTED_MOST) " + 1"
#define SECONDS                                                                                    \
    "(SELECT session, time, sc_state AS skin, CASE"                                                \
    "  WHEN 'good' IN (bvp_state, rr_state, hr_state) THEN 'good'"                                 \
    "  WHEN bvp_state <> 'absent' THEN bvp_state WHEN rr_state <> 'absent' THEN rr_state"          \
    "  ELSE ifnull(hr_state, 'absent') END AS heart"                                               \
    " FROM quality LEFT JOIN heart_quality USING (session, time))"

static const char *const queries[] = {
    [VIEW_EXTENT] =
        "SELECT min(first) AS first, max(last) AS last FROM"
        " (SELECT first_time AS first, last_time AS last FROM sample_spans WHERE session = ?1"
        "  UNION ALL SELECT min(time), max(time) FROM events WHERE session = ?1"
        "  UNION ALL SELECT min(start_time), max(end_time) FROM trials WHERE session = ?1)",
    [VIEW_ANY_SAMPLE] = "SELECT 1 FROM samples WHERE " IN_VIEW
                        " UNION ALL SELECT 1 FROM heart_samples WHERE " IN_VIEW " LIMIT 1",
    [VIEW_TRIALS] =
        "SELECT start_time, ifnull(end_time, ?3) AS end_time, status = 'spoiled' AS spoiled,"
        " coalesce(iif(name <> condition, name || ': ' || condition, NULL), condition,"
        "  name, 'trial') AS label"
        " FROM trials WHERE " SPAN_IN_VIEW " ORDER BY start_time LIMIT " NUMBER(VIEW_BINS),
    [VIEW_GAPS] = "SELECT start_time, end_time FROM gaps WHERE " SPAN_IN_VIEW
                  " ORDER BY start_time - end_time LIMIT 500",
    [VIEW_EVENT_KINDS] =
        "SELECT name, sum(count) AS count, json_group_array(time) AS times FROM"
        " (SELECT name, count(*) AS count, min(time) AS time FROM events"
        "  WHERE " IN_VIEW
        " GROUP BY name, " BIN(VIEW_BINS) ")"
                                          " GROUP BY name ORDER BY 2 DESC, min(time) LIMIT " NUMBER(
                                              VIEW_KINDS_MOST) " + 1",
    [VIEW_EVENT_TIMES] = "SELECT time FROM events WHERE " IN_VIEW LISTED,
    [VIEW_MIDDLE_BEAT] = "SELECT time FROM beats WHERE " IN_VIEW " ORDER BY time LIMIT 1"
                         " OFFSET (SELECT count(*) / 2 FROM beats WHERE " IN_VIEW ")",
    [VIEW_BEATS] = "SELECT time FROM beats WHERE " IN_VIEW LISTED,
    [VIEW_ESTIMATES] = "SELECT state, count(target) > 0 AS has_goal FROM estimates WHERE " IN_VIEW
                       " GROUP BY state HAVING has_goal OR state = 'tension'"
                       " ORDER BY state <> 'tension', state",
    [VIEW_GAME_INPUTS] =
        "SELECT DISTINCT name FROM game_inputs WHERE " IN_VIEW " ORDER BY name" LISTED,

    [VIEW_QUALITY_FAULTS] = "SELECT heart, skin, count(*) AS seconds FROM " SECONDS
                            " WHERE " IN_VIEW " GROUP BY heart, skin",
    [VIEW_QUALITY_COURSE] =
        "SELECT " BIN(VIEW_QUALITY_BINS) " AS bin, sum(heart = 'good') AS heart,"
                                         " sum(skin = 'good') AS skin FROM " SECONDS
                                         " WHERE " IN_VIEW " GROUP BY bin",
    [VIEW_QUALITY_TRIALS] =
        "SELECT (SELECT total(heart = 'good') FROM " SECONDS " WHERE session = ?1"
        "  AND time > start_time AND time <= end_time) / (end_time - start_time) AS heart,"
        " (SELECT total(sc_state = 'good') FROM quality WHERE session = ?1"
        "  AND time > start_time AND time <= end_time) / (end_time - start_time) AS skin"
        " FROM trials WHERE session = ?1 AND status = 'complete'",
    [VIEW_RESTS] = "SELECT time FROM baselines WHERE session = ?1 AND NOT provisional",

    [VIEW_LIST_STATES] =
        "SELECT state AS State, sum(is_heart) AS Heart, sum(NOT is_heart) AS \"Skin conductance\""
        " FROM (SELECT heart AS state, 1 AS is_heart FROM " SECONDS " WHERE " IN_VIEW
        " UNION ALL SELECT sc_state, 0 FROM quality WHERE " IN_VIEW ")"
        " GROUP BY state ORDER BY count(*) DESC",
    [VIEW_LIST_BEATS] =
        "SELECT count(*) AS Accepted, 60 / avg(interval) AS \"Mean rate (a minute)\""
        " FROM beats WHERE " IN_VIEW " HAVING count(*) > 0",
    [VIEW_LIST_GAPS] = "SELECT start_time AS \"From (s)\", end_time AS \"To (s)\","
                       " lost_samples AS \"Lost samples\", reason AS Reason FROM gaps"
                       " WHERE " SPAN_IN_VIEW " ORDER BY start_time" LISTED,
    [VIEW_LIST_BASELINES] =
        "SELECT time AS \"Applied (s)\", start_time AS \"From (s)\", end_time AS \"To (s)\","
        " quality AS Quality, iif(provisional, 'provisional', 'rest') AS Kind FROM baselines"
        " WHERE session = ?1 AND time <= ?3 ORDER BY time" LISTED,
    [VIEW_LIST_TRIALS] = "SELECT trial AS Trial, name AS Name, condition AS Condition,"
                         " start_time AS \"From (s)\", end_time AS \"To (s)\","
                         " status || ifnull(': ' || reason, '') AS Status FROM trials"
                         " WHERE " SPAN_IN_VIEW " ORDER BY trial" LISTED,
    [VIEW_LIST_ANSWERS] =
        "SELECT time AS \"Time (s)\", question AS Question, first_trial AS \"First trial\","
        " second_trial AS \"Second or rated trial\", ifnull(choice, format('%g', rating)) AS Answer"
        " FROM answers WHERE session = ?1 ORDER BY time" LISTED,
    [VIEW_LIST_EVENTS] = "SELECT time AS \"Time (s)\", name AS Event, value AS Value,"
                         " origin AS \"From\" FROM events WHERE " IN_VIEW " ORDER BY time" LISTED,
    [VIEW_LIST_CHANGES] =
        "SELECT time AS \"Time (s)\", kind AS Kind, origin AS \"From\","
        " iif(length(value) > 100, substr(value, 1, 100) || '…', value) AS Value"
        " FROM changes WHERE " IN_VIEW " AND kind <> 'input' ORDER BY number" LISTED,
    [VIEW_LIST_AMENDMENTS] =
        "SELECT utc AS \"When\", field AS Field, old_value AS Old, new_value AS New,"
        " reason AS Reason FROM amendments WHERE session = ?1 ORDER BY rowid" LISTED,
};

static const struct {
    const char *table, *value, *name_column;
} series[] = {
    [SERIES_BVP] = {"samples", "bvp"},
    [SERIES_SC] = {"samples", "sc"},
    [SERIES_EMG_SMILE] = {"samples", "emg_smile"},
    [SERIES_EMG_FROWN] = {"samples", "emg_frown"},
    [SERIES_RR] = {"heart_samples", "nullif(rr, 0)"},
    [SERIES_HR] = {"heart_samples", "nullif(hr, 0)"},
    [SERIES_BEAT_RATE] = {"beats", "60 / interval"},
    [SERIES_HEART_RATE] = {"quality", "heart_rate"},
    [SERIES_QUALITY] = {"quality", "score"},
    [SERIES_STEERED] = {"controls", "value", "name"},
    [SERIES_SHOWN] = {"shown_controls", "value", "name"},
    [SERIES_GAME_INPUT] = {"game_inputs", "value", "name"},
    [SERIES_ESTIMATE] = {"estimates", "value", "state"},
    [SERIES_GOAL] = {"estimates", "target", "state"},
    [SERIES_BODY_PART] = {"estimates", "body_part", "state"},
    [SERIES_CONTROL_PART] = {"estimates", "camera_part", "state"},
};

static json_t *run_query(struct view *view, const char *sql, const char *name)
{
    json_t *rows = NULL;
    if (!view->failed)
        rows = database_query(
            view->database, sql,
            json_pack("[Iffs*]", (json_int_t)view->session, view->from, view->to, name),
            view->problem);
    view->failed = !rows;
    return rows ? rows : json_array();
}

json_t *view_rows(struct view *view, enum view_rows which)
{
    return run_query(view, queries[which], NULL);
}

json_t *view_series(struct view *view, enum view_series which, const char *name)
{
    const char *value = series[which].value, *name_column = series[which].name_column;
    char *sql = text_format(
        "SELECT min(time) AS first, max(time) AS last, min(%s) AS low, max(%s) AS high FROM %s"
        " WHERE " IN_VIEW " AND %s NOT NULL %s%s GROUP BY " BIN(VIEW_BINS),
        value, value, series[which].table, value, name_column ? "AND ?4 = " : "",
        name_column ? name_column : "");
    json_t *bins = run_query(view, sql, name);
    free(sql);
    return bins;
}
