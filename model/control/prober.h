/* What each control does to this player's tension: stated at first, then learned from probes. A
 * probe is a small move in a random direction. The controller's own moves cannot show an effect,
 * because it makes them in answer to the player. */
#pragma once

#include <stdint.h>

#include "model/base/random.h"
#include "model/control/controller.h"
#include "model/control/lag.h"

#define PROBE_S 8

/* The change in tension's body part from a control's Low to its High. */
struct belief {
    double effect, sd;
};

struct control_beliefs {
    struct {
        char name[NAME_SIZE];
        struct belief belief;
    } items[CONTROLS_MOST];
    size_t count;
};

struct period_mean {
    double sum, last, last_change;
};

/* The probes as they would show at one lag, and the effect if that lag is the player's. */
struct lagged_probes {
    struct belief belief;
    struct lag lag;
    struct period_mean mean;
};

struct learned_control {
    struct belief start, belief;
    enum direction direction; /* the one that is steered by */
    double drawn;             /* the newest probe, in units from where the controller is */
    double move;              /* on its way to that */
    double room;              /* kept free at each limit, on its way to the probe's size */
    double offset;            /* from where the controller is to where the control should be */
    struct lagged_probes by_lag[LAG_COUNT];
};

/* Starts zeroed, and needs prober_set_controls before use. */
struct prober {
    struct controls controls;
    struct learned_control items[CONTROLS_MOST];
    bool drew; /* in the newest step */
    struct random random;
    long steps; /* since probing last began */
    struct period_mean body;
    double smoothness; /* from -1 to 1: how often its change has the sign of the one before */
    double noise, noise_count; /* the usual size of a change that no probe explains */
    /* Surprises in units of the noise: a fading sum of them, and the mean squares of each. */
    double run, run_square, surprise_square;
    double log_likelihood[LAG_COUNT];
};

void prober_seed(struct prober *prober, uint64_t seed);
/* A control keeps what was learned of it, unless its Low, High, direction or start has changed. */
void prober_set_controls(struct prober *prober, const struct controls *controls,
                         const struct control_beliefs *starts);
/* Takes up what was learned earlier. Names that are not controls are passed over. */
void prober_restore(struct prober *prober, const struct control_beliefs *learned);

/* One grid step while steering. `steered` is the controller's position. With a `size` of 0, or a
 * NaN `body_part`, nothing is drawn or learned and the offsets return to 0. */
void prober_step(struct prober *prober, double body_part, double size, const struct bounds *bounds,
                 const double *steered);
/* A step in which the controls are not steered. `cut` says that they were put somewhere else. */
void prober_pause(struct prober *prober, bool cut);
/* Gives a tension model that names no control its slope for each. */
void prober_weigh(const struct prober *prober, const struct bounds *bounds,
                  struct response *response);
