/* What an engine is given, as the text of a recording (docs/data.md). */
#pragma once

#include "model/engine/setup.h"
#include "model/signal/sample.h"

/* Starts zeroed. */
struct recorder {
    bool on;
    bool lost; /* a row did not fit */
    char *text;
    size_t size, capacity;
    struct game_inputs columns; /* with the values last written */
    double last_rr, last_time;
};

/* Drops any earlier text. There is a column for each game input that one of the models reads or
 * that `game` has. False when memory has run out. */
bool recorder_start(struct recorder *recorder, const struct setup *setup,
                    const struct game_inputs *game);
/* True if it made a row, which an empty sample gets only when the game's numbers have changed. */
bool recorder_add(struct recorder *recorder, const struct sample *sample,
                  const struct game_inputs *game);
