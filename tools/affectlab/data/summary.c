#include "tools/affectlab/data/summary.h"

#include <math.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"

/* A second in a long gap has no row of `quality`, and counts as not good. */
static const char summary_query[] =
    "SELECT ifnull(duration, (SELECT max(time) FROM samples WHERE session = ?1)) AS length,"
    " (SELECT total(bvp_state IN ('good', 'absent') AND sc_state IN ('good', 'absent')"
    "   AND bvp_state || sc_state <> 'absentabsent') / max(count(*), max(time) - min(time) + 1)"
    "  FROM quality WHERE session = ?1) AS good_share,"
    " (SELECT count(*) FROM trials WHERE session = ?1) AS trials,"
    " (SELECT count(*) FROM answers WHERE session = ?1) AS answers,"
    " (SELECT count(*) FROM events WHERE session = ?1) AS events,"
    " (SELECT count(*) FROM gaps WHERE session = ?1) AS gaps,"
    " (SELECT total(end_time - start_time) FROM gaps WHERE session = ?1) AS gap_time"
    " FROM sessions WHERE session = ?1";

int summary_add(sqlite3 *database, json_t *session, struct problem *problem)
{
    json_t *summary = archive_row(database, summary_query,
                                  session_parameter(row_integer(session, "session")), problem);
    if (!summary)
        return -1;
    json_object_update_new(session, summary);
    json_object_del(session, "config");
    json_t *device = json_loads(row_text(session, "device"), 0, NULL);
    if (device)
        json_object_set_new(session, "device", device);
    return 0;
}

char *summary_length(const json_t *session)
{
    double seconds = round(fmax(row_number(session, "length"), 0));
    return text_format("%.0f:%02.0f:%02.0f", floor(seconds / 3600), fmod(floor(seconds / 60), 60),
                       fmod(seconds, 60));
}
