/* What an engine is asked to do: its controls, models, goals and tuning. */
#pragma once

#include "model/control/controller.h"
#include "model/control/goal.h"
#include "model/control/prober.h"
#include "model/estimate/perceptron.h"

#define TENSION_STATE "tension"
#define MODELS_MOST 32
#define MODEL_WINDOWS_MOST 4 /* different lengths among them */

struct setup {
    struct tuning tuning;
    struct controls controls;
    struct control_beliefs effects; /* what each player is taken to start from, by name */
    /* Of different states. One that names an absent control is left out until that is declared. */
    struct perceptron *models[MODELS_MOST];
    size_t model_count;
    struct goals goals; /* each names one of the models */
};

/* Whether it is a tension model that names no control, and so takes their stated directions. */
bool model_takes_directions(const struct perceptron *model);
/* The tuning, with what it leaves to the goals filled in. */
struct tuning setup_tuning(const struct setup *setup);
/* NULL when none estimates that state. */
const struct perceptron *setup_model(const struct setup *setup, const char *state);
/* Reads `text` against the setup's models. With NULL the old goal is read again, since the models
 * may have changed under it. */
int setup_read_goal(struct setup *setup, const char *text, struct problem *problem);
/* Fails unless the parts fit together. */
int setup_check(const struct setup *setup, struct problem *problem);
/* Fails on a name that a feature, a stream, a column or a request already has. */
int control_name_check(const char *name, struct problem *problem);
