#include "model/estimate/calibration.h"

#include <math.h>

#include "model/estimate/fuzzy.h"

#define RATINGS_LEAST 3
#define CORRELATION_LEAST 0.5
#define MOVED_SHARE 0.05

/* A narrower range would magnify noise into feeling. */
#define HEART_SPAN_LEAST_BPM 20.0
#define SKIN_SPAN_LEAST 0.2    /* of the level */
#define MUSCLE_HIGH_LEAST 10.0 /* times the lowest level */

/* Where the rules' "high" sets are full. */
#define FULL_SMILE 35.0
#define FULL_FROWN 22.0

const char *const affect_names[AFFECT_COUNT] = {"arousal", "valence"};

const char *scale_source(const struct scale *scale)
{
    return scale->rated ? "ratings" : "range";
}

bool rating_measure(struct rating *rating, const struct point *levels, size_t count, double start,
                    double end)
{
    bool any = false;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        double sum = 0, seen = 0;
        for (size_t i = point_search(levels, count, start); i < count && levels[i].time <= end;
             i++) {
            if (!isnan(levels[i].value[level])) {
                sum += levels[i].value[level];
                seen++;
            }
        }
        rating->level[level] = seen ? sum / seen : NAN;
        any |= seen > 0;
    }
    return any;
}

/* The fuzzy input that a rating calls for. */
static double wanted_input(const struct rating *rating, int level)
{
    double valence = rating->felt[AFFECT_VALENCE];
    if (level < LEVEL_SMILE)
        return 50 + 50 * rating->felt[AFFECT_AROUSAL];
    if (isnan(valence))
        return NAN;
    return level == LEVEL_SMILE ? FULL_SMILE * fmax(valence, 0) : FULL_FROWN * fmax(-valence, 0);
}

static bool fit_line(const struct rating *ratings, size_t count, int level, struct scale *scale)
{
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        double x = ratings[i].level[level], y = wanted_input(&ratings[i], level);
        if (isnan(x) || isnan(y))
            continue;
        double dx = x - mean_x, dy = y - mean_y;
        mean_x += dx / ++n;
        mean_y += dy / n;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    if (n < RATINGS_LEAST || !(xy > CORRELATION_LEAST * sqrt(xx * yy)))
        return false;
    double slope = xy / xx;
    *scale = (struct scale){mean_x - mean_y / slope, mean_x + (100 - mean_y) / slope, true};
    return true;
}

static struct scale widened(struct scale seen, int level)
{
    /* A face is mostly at rest, so its rest is the bottom of the scale and not the middle. */
    if (level >= LEVEL_SMILE)
        return (struct scale){seen.low, fmax(seen.high, MUSCLE_HIGH_LEAST * seen.low)};
    double middle = (seen.low + seen.high) / 2;
    double least = level == LEVEL_HEART ? HEART_SPAN_LEAST_BPM : SKIN_SPAN_LEAST * middle;
    double span = fmax(seen.high - seen.low, least);
    return (struct scale){middle - span / 2, middle + span / 2};
}

struct calibration calibration_fit(const struct calibration *seen, const struct rating *ratings,
                                   size_t count)
{
    struct calibration calibration;
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (!fit_line(ratings, count, level, &calibration.scale[level]))
            calibration.scale[level] = widened(seen->scale[level], level);
    return calibration;
}

struct calibration calibration_empty(void)
{
    struct calibration calibration;
    for (int level = 0; level < LEVEL_COUNT; level++)
        calibration.scale[level] = (struct scale){NAN, NAN};
    return calibration;
}

void calibration_include(struct calibration *seen, const struct point *levels)
{
    for (int level = 0; level < LEVEL_COUNT; level++) {
        struct scale *scale = &seen->scale[level];
        scale->low = fmin(scale->low, levels->value[level]);
        scale->high = fmax(scale->high, levels->value[level]);
    }
}

bool calibration_moved(const struct calibration *before, const struct calibration *after)
{
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const struct scale *old = &before->scale[level], *new = &after->scale[level];
        double shift = fmax(fabs(new->low - old->low), fabs(new->high - old->high));
        if (isnan(old->low) != isnan(new->low) || old->rated != new->rated ||
            shift > MOVED_SHARE *(new->high - new->low))
            return true;
    }
    return false;
}

static double fuzzy_input(const struct calibration *calibration, const struct point *levels,
                          int level)
{
    const struct scale *scale = &calibration->scale[level];
    double span = scale->high - scale->low, above = levels->value[level] - scale->low;
    if (isnan(above))
        return NAN;
    return span > 0 ? 100 * fmin(fmax(above / span, 0), 1) : 0;
}

static double signed_unit(double centroid, double reach)
{
    return isnan(centroid) ? NAN : fmin(fmax((centroid - 50) / reach, -1), 1);
}

bool valence_is_proxy(const struct point *levels)
{
    return isnan(levels->value[LEVEL_SMILE]) || isnan(levels->value[LEVEL_FROWN]);
}

struct point affect_of(const struct calibration *calibration, const struct point *levels)
{
    double heart = fuzzy_input(calibration, levels, LEVEL_HEART);
    double skin = fuzzy_input(calibration, levels, LEVEL_SKIN);
    double valence = NAN;
    if (!valence_is_proxy(levels))
        valence = fuzzy_valence(fuzzy_input(calibration, levels, LEVEL_SMILE),
                                fuzzy_input(calibration, levels, LEVEL_FROWN), heart);
    else if (!isnan(heart))
        valence = fuzzy_valence(0, 0, heart);
    /* No rule fires on a middling heart rate alone, so it stands in for a missing skin. */
    double arousal = fuzzy_arousal(isnan(skin) ? heart : skin, heart);
    struct point feeling = point_empty(levels->time);
    feeling.value[AFFECT_AROUSAL] = signed_unit(arousal, FUZZY_AROUSAL_REACH);
    feeling.value[AFFECT_VALENCE] = signed_unit(valence, FUZZY_VALENCE_REACH);
    return feeling;
}

void affect_of_window(const struct calibration *calibration, const struct point *levels,
                      size_t count, bool proxy, struct point *feelings)
{
    bool lacking[LEVEL_COUNT] = {[LEVEL_SMILE] = proxy};
    for (size_t i = 0; i < count; i++)
        for (int level = 0; level < LEVEL_COUNT; level++)
            lacking[level] |= isnan(levels[i].value[level]);
    for (size_t i = 0; i < count; i++) {
        struct point kept = levels[i];
        for (int level = 0; level < LEVEL_COUNT; level++)
            kept.value[level] = lacking[level] ? NAN : kept.value[level];
        feelings[i] = affect_of(calibration, &kept);
        if (!proxy && valence_is_proxy(&kept))
            feelings[i].value[AFFECT_VALENCE] = NAN;
    }
}
