/* Where a study runs: a station, or its stand-in in a simulation. */
#pragma once

#include "daemon/lib/session/session.h"

struct study_host {
    void *context;
    struct session *session;
    struct batch *batch; /* the session's, which also takes rows between sessions */
    double (*now)(void *context);
    /* Ends any session, and begins one with a fresh engine. */
    void (*start_session)(void *context, const char *participant, const char *notes);
    void (*stop_session)(void *context);
};
