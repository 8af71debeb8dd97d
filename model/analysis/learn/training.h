/* One state's model, with the evidence for and against it. */
#pragma once

#include "model/analysis/learn/candidates.h"
#include "model/analysis/learn/validation.h"
#include "model/base/problem.h"

/* Whether the model can be trusted to push a control the right way. */
enum steering {
    STEERING_SOUND,
    STEERING_UNCERTAIN, /* the weight's interval holds zero */
    STEERING_DISAGREES, /* the weight and the camera-only effect have opposite signs */
    STEERING_COUNT,
};

extern const char *const steering_names[STEERING_COUNT];

struct training {
    struct fitted fitted;
    struct interval *weights; /* per input */
    /* Per camera input, which come first: its weight in a model of the camera alone. */
    struct interval camera_only[CONTROLS_MOST];
    enum steering steering[CONTROLS_MOST];

    enum grouping grouping; /* BY_CLUSTER when there is only one participant */
    size_t participants, folds;
    struct interval accuracy;
    struct permutation_test permutations;
    struct interval camera_accuracy, gain_over_camera; /* NaN without both camera and features */
    bool beats_chance, beats_camera;

    double selection_accuracy; /* the paper's way, in one run */
    struct choice paper_choice;
};

/* Says why these pairs cannot be trained on, if so. */
int training_check(const struct preferences *data, struct problem *problem);
/* What training_run will report to effort->advance in all. */
double training_searches(const struct method *method, size_t permutations);
struct training training_run(const struct preferences *data, const struct method *method,
                             const struct effort *effort, size_t permutations);
void training_release(struct training *training);
size_t bootstrap_count(const struct method *method);
