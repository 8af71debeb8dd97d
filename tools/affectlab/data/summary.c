#include "tools/affectlab/data/summary.h"

#include <math.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"

int summary_add(sqlite3 *database, json_t *session, struct problem *problem)
{
    json_t *summary = archive_summary(database, row_integer(session, "session"), problem);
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
