/* The rows of daemon/lib/store/schema/1-affect.sql. Nothing is written outside a session. */
#pragma once

#include "daemon/affect/service.h"

void record_feeling(struct affect_station *state, double time);
/* Only if it has moved. */
void record_calibration(struct affect_station *state, double time);
void record_rating(struct affect_station *state, double start, double end,
                   const struct rating *rating);
void record_reaction(struct affect_station *state, const struct reaction *reaction);

/* Takes back the scale, ratings and reactions of the sessions that this one carries on. */
void records_restore(struct affect_station *state, sqlite3 *database);
