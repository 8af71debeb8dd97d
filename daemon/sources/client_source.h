/* Samples that a game or a page sends, timed by its own clock. See docs/drivers.md. */
#pragma once

#include "daemon/sources/source.h"

enum batch_verdict {
    BATCH_TAKEN,
    BATCH_MALFORMED,
    BATCH_TOO_FAST,
    BATCH_OF_ANOTHER_CLIENT,
};

bool source_is_client(const struct source *source);
/* `batch` is the body of a `samples` request, made at `clock`. Takes all its new rows or none. */
enum batch_verdict client_source_take(struct source *source, const json_t *batch, double clock,
                                      size_t *taken, struct problem *problem);
