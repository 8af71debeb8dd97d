/* While rows cannot be written, the file DATABASE-queued says how far each session has got, so that
 * a crash which loses them is put on record. Its space is set aside beforehand, and so it can be
 * written on a full disk. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "daemon/lib/store/database.h"

/* A descriptor, or -1. A note that is already there is kept. */
int queue_note_open(sqlite3 *database);
/* `sessions` maps each UUID to {time, station, participant, driver, simulated, started_utc}. */
void queue_note_write(int note, const json_t *sessions);
/* Removes the file, unless it says something. */
void queue_note_close(int note, sqlite3 *database);

/* Stores a gap for what each noted session lacks, and removes the file. Sets `notice` if there was
 * a loss, or if it could not be stored. */
void queue_note_restore(sqlite3 *database, struct problem *notice);
/* Where that failed, queues the gaps of those sessions that the database has. */
void queue_note_add_gaps(sqlite3 *database, struct batch *batch);
