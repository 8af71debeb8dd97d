#include "daemon/lib/store/replies.h"

#include <string.h>
#include <zlib.h>

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"

/* With room for 200,000 more ids, one new request in a hundred is looked up in vain. Beyond that
 * more are, which costs only time. */
#define BITS_PER_ID 10
#define SPARE_IDS 200000
#define HASH_COUNT 4

void replies_add(struct batch *batch, int64_t session, const char *id, json_t *reply,
                 int64_t checksum)
{
    batch_add(batch, "INSERT INTO requests VALUES (nullif(?, 0), ?, ?, ?)",
              json_pack("[I, s, O, I]", (json_int_t)session, id, reply, (json_int_t)checksum));
}

json_t *replies_find(sqlite3 *database, const char *id, struct problem *problem)
{
    return database_row(database, "SELECT reply, checksum FROM requests WHERE id = ?",
                        json_pack("[s]", id), problem);
}

static size_t bit_of(const struct reply_filter *filter, const char *id, uint64_t which)
{
    uint64_t hash = crc32_z(0, (const Bytef *)id, strlen(id));
    uint64_t step = (hash * 0x9e3779b97f4a7c15U) >> 32;
    return (hash + which * step) % filter->bit_count;
}

void reply_filter_add(struct reply_filter *filter, const char *id)
{
    for (uint64_t which = 0; which < HASH_COUNT; which++) {
        size_t bit = bit_of(filter, id, which);
        filter->bits[bit / 8] |= 1U << bit % 8;
    }
}

bool reply_filter_may_have(const struct reply_filter *filter, const char *id)
{
    for (uint64_t which = 0; which < HASH_COUNT; which++) {
        size_t bit = bit_of(filter, id, which);
        if (!(filter->bits[bit / 8] & 1U << bit % 8))
            return false;
    }
    return true;
}

int reply_filter_load(struct reply_filter *filter, sqlite3 *database, struct problem *problem)
{
    json_t *row = database_row(database, "SELECT count(*) AS count FROM requests", NULL, problem);
    filter->bit_count = ((size_t)row_integer(row, "count") + SPARE_IDS) * BITS_PER_ID;
    filter->bits = allocate(filter->bit_count / 8 + 1, 1);
    json_decref(row);
    sqlite3_stmt *ids = database_select(database, "SELECT id FROM requests", 0, problem);
    int status = ids ? 1 : -1;
    while (status > 0 && (status = database_step(ids, problem)) > 0)
        reply_filter_add(filter, (const char *)sqlite3_column_text(ids, 0));
    sqlite3_finalize(ids);
    return status;
}
