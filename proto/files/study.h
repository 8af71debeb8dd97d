/* What a study file says (docs/study-files.md). daemon/lib/study/file.h reads one. */
#pragma once

#include <jansson.h>

#include "model/analysis/study/steps.h"
#include "model/base/names.h"
#include "model/control/camera.h"

#define PARTICIPANTS_MOST 10000
#define PILOT_SLOT 0

enum arm {
    ARM_FIXED,
    ARM_ADAPTIVE,
    ARM_SHAM,    /* another participant's adaptive track */
    ARM_PARTNER, /* whatever the other game of the pair has */
    ARM_COUNT,
};

extern const char *const arm_names[ARM_COUNT];

enum level {
    LEVEL_HOME,
    LEVEL_LOW,
    LEVEL_HIGH,
    LEVEL_NUMBER,
};

extern const char *const level_names[LEVEL_NUMBER];

/* Where a fixed condition puts one control. */
struct control_level {
    char control[NAME_SIZE];
    enum level level;
    double number; /* in the game's units */
    int line;      /* of the study file */
};

struct condition {
    char name[NAME_SIZE];
    enum arm arm;
    struct control_level levels[CONTROLS_MOST]; /* the other controls stay at home */
    size_t level_count;
    char *goal;       /* of an adaptive camera; NULL for the station's */
    json_t *settings; /* for the game, the study's own included */
};

struct question {
    char name[NAME_SIZE];
    char *text, *choices[CHOICE_COUNT];
};

enum wording {
    WORDING_IDLE,
    WORDING_CHECK,
    WORDING_REST,
    WORDING_TUTORIAL,
    WORDING_FIRST,
    WORDING_SECOND,
    WORDING_DONE,
    WORDING_AGAIN,
    WORDING_NO_SIGNAL,
    WORDING_NO_PULSE,
    WORDING_NOISY_PULSE,
    WORDING_NO_SKIN,
    WORDING_NOISY_SKIN,
    WORDING_LANGUAGE, /* this and the rest go out with every step, as its `words` */
    WORDING_START,
    WORDING_BACK,
    WORDING_CHOOSE,
    WORDING_CONTROLS,
    WORDING_SAVING,
    WORDING_ELSEWHERE,
    WORDING_OFFLINE,
    WORDING_FAILED,
    WORDING_PROGRESS,
    WORDING_SCORE,
    WORDING_TIME,
    WORDING_HIT,
    WORDING_COUNT,
};

/* The keys of [text], each with its default. An empty default leaves the words to the game. */
extern const struct wording_key {
    const char *key, *text;
} wording_keys[WORDING_COUNT];

struct study {
    char name[NAME_SIZE];
    char *title;
    char *path, *source; /* the file's name and text */
    size_t participants;
    bool blinded;
    struct procedure procedure;
    json_t *settings; /* for the game, in every step */
    char *wording[WORDING_COUNT];
    struct condition conditions[CONDITIONS_MOST];
    struct question questions[QUESTIONS_MOST];
};

void study_free(struct study *study);

/* The first condition with this arm, or NULL. */
const struct condition *study_arm(const struct study *study, enum arm arm);
/* A pilot plays the first slot's games, adapting in the first and in place of shams. */
const struct condition *study_condition(const struct study *study, size_t slot, size_t game);
/* The same, or for ARM_PARTNER the partner's. */
const struct condition *study_camera(const struct study *study, size_t slot, size_t game);
/* The value of a `fixed` change, which fails if the condition names a control that is not among
 * these. With a NULL condition all are at home. */
json_t *condition_fixed_camera(const struct condition *condition, const struct controls *controls);
