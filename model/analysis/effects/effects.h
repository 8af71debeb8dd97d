/* What each control does to players' tension, pooled over sessions that had probes. The draws are
 * instruments for where the control really was, so neither limits nor steering bias the effect. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "model/control/controls.h"

#define REDRAWS 1984 /* a multiple of 64 */
#define RESPONSE_S 40

struct draw {
    size_t second;
    double offset; /* in units, signed */
};

struct probed_control {
    size_t name;  /* an index that is the same in every session */
    double *unit; /* for each second; NaN where it is not known */
    struct draw *draws;
    size_t draw_count;
    double effect, se; /* of this session alone; set by effects_estimate */
};

struct probed_session {
    uint64_t seed; /* sessions with one seed had the same draws, and are redrawn together */
    size_t seconds;
    double *body; /* tension's body part for each second; NaN where it is missing */
    struct probed_control *controls;
    size_t control_count;
};

/* Numbers are NaN for a control that was probed too little to tell. */
struct control_effect {
    double effect, low, high; /* Low to High, with its 95% interval */
    double p;
    double sd;    /* how far the next player's effect may lie from it */
    double lag_s; /* the body's lag that fits best */
    size_t draw_count, session_count;
    /* The body part after an upward probe less after a downward one, per unit between them. */
    double response[RESPONSE_S], response_se[RESPONSE_S];
};

/* Fills in `effects` for each name below `name_count`. */
void effects_estimate(struct probed_session *sessions, size_t session_count,
                      struct control_effect *effects, size_t name_count);
