#include "daemon/lib/store/backup.h"

json_t *backup_write(sqlite3 *database, const char *path, struct problem *problem)
{
    if (database_copy(database, path, problem) != 0)
        return NULL;
    sqlite3 *copy;
    sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    json_t *counts = NULL;
    if (database_script(copy, "UPDATE sessions SET ended_by = 'backup' WHERE status = 'open'",
                        problem) == 0)
        counts = database_row(copy,
                              "SELECT count(*) AS sessions,"
                              " count(*) FILTER (WHERE status = 'open') AS recording FROM sessions",
                              NULL, problem);
    sqlite3_close(copy);
    return counts;
}
