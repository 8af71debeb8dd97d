#include "daemon/lib/store/queue_note.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/store/recovery.h"
#include "model/base/memory.h"

#define SUFFIX "-queued"
#define NOTE_BYTES 32768

static const char insert_gaps[] =
    "INSERT INTO gaps SELECT session, stored, reached, NULL,"
    " 'the database could not be written, and affectd ended before it could'"
    " FROM (SELECT session, " SESSION_LAST_TIME " AS stored,"
    "  value ->> 'time' AS reached FROM json_each(?) JOIN sessions s ON uuid = key"
    "  WHERE status = 'open') WHERE reached > stored";

int queue_note_open(sqlite3 *database)
{
    char *path = database_beside(database, SUFFIX);
    int note = open(path, O_RDWR | O_CREAT | O_CLOEXEC, database_mode_bits(database));
    free(path);
    if (note >= 0)
        posix_fallocate(note, 0, NOTE_BYTES);
    return note;
}

void queue_note_write(int note, const json_t *sessions)
{
    char *text = allocate(NOTE_BYTES, 1);
    bool fits = json_object_size(sessions) == 0 ||
                json_dumpb(sessions, text, NOTE_BYTES, JSON_COMPACT) < NOTE_BYTES;
    if (fits && pwrite(note, text, NOTE_BYTES, 0) > 0)
        fdatasync(note);
    free(text);
}

void queue_note_close(int note, sqlite3 *database)
{
    char first = '\0', *path = database_beside(database, SUFFIX);
    if (note >= 0 && pread(note, &first, 1, 0) >= 0 && !first)
        unlink(path);
    if (note >= 0)
        close(note);
    free(path);
}

/* The number of sessions that lost rows, or -1. One that began during the fault is added, or the
 * next start would carry on its predecessor with the wrong person. */
static int store_losses(sqlite3 *database, json_t *sessions, struct problem *problem)
{
    if (database_begin(database, problem) != 0 ||
        database_run(database,
                     "INSERT INTO sessions (uuid, station, participant, started_utc, driver,"
                     " simulated, software, status) SELECT key, value ->> 'station',"
                     " value ->> 'participant', value ->> 'started_utc', value ->> 'driver',"
                     " value ->> 'simulated', ?2, 'open' FROM json_each(?1) WHERE key NOT IN"
                     " (SELECT uuid FROM sessions UNION ALL SELECT uuid FROM forgotten)",
                     json_pack("[Os]", sessions, affectd_version), problem) != 0 ||
        database_run(database, insert_gaps, json_pack("[O]", sessions), problem) != 0)
        return -1;
    int count = sqlite3_changes(database);
    return database_commit(database, problem) == 0 ? count : -1;
}

static json_t *read_note(sqlite3 *database)
{
    char *path = database_beside(database, SUFFIX);
    json_t *sessions = json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
    free(path);
    return sessions;
}

void queue_note_add_gaps(sqlite3 *database, struct batch *batch)
{
    json_t *sessions = read_note(database);
    if (sessions)
        batch_add(batch, insert_gaps, json_pack("[o]", sessions));
}

void queue_note_restore(sqlite3 *database, struct problem *notice)
{
    char *path = database_beside(database, SUFFIX);
    json_t *sessions = read_note(database);
    int count = sessions ? store_losses(database, sessions, notice) : 0;
    if (count < 0) {
        problem_prefix(notice,
                       "rows were lost in a storage fault, as %s says, and that cannot be "
                       "stored yet: ",
                       path);
        database_rollback(database);
    } else {
        unlink(path);
    }
    if (count > 0)
        problem_set(notice,
                    "affectd ended during a storage fault; what %d session%s lost is "
                    "stored as a gap",
                    count, count > 1 ? "s" : "");
    json_decref(sessions);
    free(path);
}
