/* The readings in a file: a recording, or a capture of raw bytes, which goes through its driver
 * and the sample clock just as it did live. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "daemon/lib/ports/decoder.h"
#include "model/base/problem.h"
#include "proto/files/columns.h"

struct playback;

/* `changes` may replace a capture's `driver` and keys: an object of texts, or NULL.
 * `options` say how to read a recording, and may be NULL too. The context of their warnings is the
 * path. */
struct playback *playback_open(const char *path, json_t *changes,
                               const struct recording_options *options, struct problem *problem);
/* NULL is allowed. */
void playback_close(struct playback *playback);

/* From now on the end is followed by the beginning, with times that go on rising. */
void playback_loop(struct playback *playback);

bool playback_has(const struct playback *playback, enum channel channel);
/* 1, 0 at the end, or -1. Times are the file's own. `gap->reason` is NULL unless one ends here. */
int playback_next(struct playback *playback, struct reading *reading, struct gap *gap,
                  struct problem *problem);
/* Adds "channels", and for a capture all that decoder_describe does. */
void playback_describe(const struct playback *playback, json_t *description);
