/* The steps that one participant goes through: check, rest, tutorial, then for each pair two games
 * and the questions. */
#pragma once

#include <stddef.h>

#include "model/analysis/study/design.h"

#define QUESTIONS_MOST 32
#define STEPS_MOST (3 + PAIRS_MOST * (2 + QUESTIONS_MOST))

enum step_kind {
    STEP_CHECK,
    STEP_REST,
    STEP_TUTORIAL,
    STEP_PLAY,
    STEP_QUESTION,
    STEP_DONE,
    STEP_IDLE, /* nobody is enrolled */
    STEP_OFF,  /* there is no study */
    STEP_KIND_COUNT,
};

extern const char *const step_kind_names[STEP_KIND_COUNT];

enum choice {
    CHOICE_FIRST,
    CHOICE_SECOND,
    CHOICE_BOTH,
    CHOICE_NEITHER,
    CHOICE_COUNT,
};

extern const char *const four_way_names[CHOICE_COUNT];

struct procedure {
    double seconds[STEP_PLAY + 1]; /* 0 leaves out a check, rest or tutorial */
    size_t questions;
    struct design design;
};

/* All count from 0. */
struct step {
    enum step_kind kind;
    size_t pair; /* of a game or question */
    size_t game; /* 2 * pair, plus one for the second */
    size_t question;
};

size_t procedure_step_count(const struct procedure *procedure);
/* STEP_DONE from procedure_step_count on. */
struct step procedure_step(const struct procedure *procedure, size_t index);
/* The index of a game's step; one game past the last gives the count. */
size_t procedure_game_step(const struct procedure *procedure, size_t game);
/* Without the questions and breaks. */
double procedure_seconds(const struct procedure *procedure);
