/* What stands behind a game's `struct affect_engine`. */
#pragma once

#include "drivers/heart_rate.h"
#include "model/engine/adjust.h"
#include "tools/engine/affect_engine.h"
#include "tools/engine/recorder.h"

#define WAITING_MOST 2048
#define SAVED_SIZE (32 + CONTROLS_MOST * (NAME_SIZE + 96))

struct stream {
    double newest_time; /* as the game gave it */
    double placed_time; /* as the engine gets it */
    double silent_s;    /* in the game's frames */
    bool pushed;        /* since the last update */
};

struct affect_engine {
    struct engine *core;
    struct problem problem;
    bool declared; /* the controls are the game's own */
    double eased[CONTROLS_MOST];
    char saved[SAVED_SIZE];

    double clock;
    double row_time;     /* of the newest sample that the core has had */
    double reached_time; /* the same, or how far it has been stepped without one */
    struct stream streams[CHANNEL_COUNT];
    struct heart_rate_decoder decoder;
    bool no_contact;
    struct recorder recorder;
    size_t waiting_count;
    struct sample waiting[WAITING_MOST]; /* in rising time */
};

/* Generated from conf/models, and ends with NULL. */
extern const char *const shipped_models[];

/* The result of a step that has set the problem if it failed. */
int handle_result(const struct affect_engine *engine, int failed);
/* Whether the engine or the argument is NULL. The problem then says so. */
bool handle_lacks(struct affect_engine *engine, const void *argument, const char *what);
int handle_apply(struct affect_engine *engine, const struct setup *setup);
