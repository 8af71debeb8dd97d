/* Which inputs are worth offering to a learner. No test here looks at who was preferred. */
#pragma once

#include "model/analysis/learn/preferences.h"

/* Training needs this many, and so does each feature. Wrist sensors lose heart rate for most. */
#define PAIRS_LEAST 10

enum flaw {
    FLAW_NONE,
    FLAW_MISSING,   /* known for too few of the pairs */
    FLAW_CONSTANT,  /* never differs within a pair */
    FLAW_DUPLICATE, /* its differences are a multiple of an earlier candidate's */
};

struct screening {
    enum flaw flaw;
    size_t twin; /* the earlier candidate, for a duplicate */
};

/* One verdict per candidate. */
void candidates_screen(const struct preferences *data, struct screening *verdicts);

/* Relates a feature to the player's rest in the way that suits its unit. Shapes, times and unknown
 * columns stay absolute. */
void input_relate_to_rest(struct input *input);

#define INPUT_LABEL_SIZE (INPUT_NAME_SIZE + NAME_SIZE)
struct input_label {
    char text[INPUT_LABEL_SIZE];
};
/* "hr_mean", "height" or "hr_mean*height". */
struct input_label input_label(const struct candidate *candidate);
