/* The table `requests`: the reply to each request that was carried out, so that a resend changes
 * nothing. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* `session` may be 0. */
void replies_add(struct batch *batch, int64_t session, const char *id, json_t *reply,
                 int64_t checksum);
/* {reply (JSON text), checksum}, or an empty object if there is none; or NULL. */
json_t *replies_find(sqlite3 *database, const char *id, struct problem *problem);

/* A Bloom filter of the stored ids, which tells most new requests from resends without a query. */
struct reply_filter {
    uint8_t *bits; /* free it */
    size_t bit_count;
};

int reply_filter_load(struct reply_filter *filter, sqlite3 *database, struct problem *problem);
void reply_filter_add(struct reply_filter *filter, const char *id);
bool reply_filter_may_have(const struct reply_filter *filter, const char *id);
