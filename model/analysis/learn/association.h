/* Whether a feature goes with the answers, when pairs share trials and people differ in taste. */
#pragma once

#include "model/analysis/learn/preferences.h"

/* A two-sided p-value, or NaN if `values` (one per object, NaN where missing) never differ among
 * compared objects.
 *
 * Each object scores its wins less its losses. The statistic is the sum of score times value, with
 * values standardised within each set of objects that pairs link. Its null distribution is that of
 * shuffling the values within those sets, which is the sign test's where no pairs share an object.
 * If participants disagree more than shuffling explains, their spread is the yardstick instead. */
double association_test(const double *values, const struct preferences *data);
