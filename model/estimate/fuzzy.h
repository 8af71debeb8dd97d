/* Mandryk and Atkins' 22 rules: min for "and" and for implication, max to combine, and the exact
 * centroid. Inputs and outputs run from 0 to 100. */
#pragma once

/* A NaN input belongs to no set. The result is NaN when no rule fires. */
double fuzzy_arousal(double skin, double heart);
double fuzzy_valence(double smile, double frown, double heart);

/* How far from 50 a centroid can lie: that of an outermost set. */
#define FUZZY_AROUSAL_REACH (50 - 100.0 / 9)
#define FUZZY_VALENCE_REACH (50 - 100.0 / 12)
