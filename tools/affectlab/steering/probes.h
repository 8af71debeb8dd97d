/* Stored sessions, as the probes, controls and tension that effects_estimate takes. */
#pragma once

#include "daemon/lib/store/database.h"
#include "model/analysis/effects/effects.h"

/* Starts zeroed. */
struct probed_sessions {
    struct probed_session *items;
    size_t count, capacity;
    json_t *names; /* each control's index, by name and in that order */
};

/* Passes over a session that had no probes. */
int probed_sessions_add(struct probed_sessions *sessions, sqlite3 *database, int64_t session,
                        struct problem *problem);
void probed_sessions_release(struct probed_sessions *sessions);
