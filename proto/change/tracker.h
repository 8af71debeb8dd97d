/* The changes that concern fuzzy arousal and clusters: see change.h. */
#pragma once

#include <jansson.h>

#include "model/engine/engine.h"
#include "model/estimate/tracker.h"

int clusters_apply(struct engine *engine, const json_t *value, struct problem *problem);
int event_apply(struct engine *engine, const json_t *value, struct problem *problem);
int rating_apply(struct engine *engine, const json_t *value, struct problem *problem);
int history_apply(struct engine *engine, const json_t *value, struct problem *problem);

/* Reads `arousal` and `valence`, and leaves one that is absent as it was. */
int feeling_from_json(const json_t *object, double feeling[AFFECT_COUNT], struct problem *problem);
/* As a station reads it; NULL unless its dimensions are arousal, valence or both. */
struct clusters *live_clusters_from_json(const json_t *value, struct problem *problem);
/* The value of a `history` change that tells another engine what this one knows of its player. */
json_t *history_to_json(const struct tracker *tracker);
