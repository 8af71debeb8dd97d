#include "model/features/series.h"

#include <math.h>

#include "model/features/lanes.h"

#define EXTREMES_BLOCK 16

/* Values [from, to), all usable. */
struct run {
    size_t from, to;
};

struct extent {
    size_t count, first, last, highest, lowest;
    double mean, mean_index;
};

/* Sums over x, the value less its mean, and t, the index less its mean. */
struct moments {
    double xx, xt, xtt, tt, ttt, tttt;
};

struct lags {
    double pairs[2], signed_sum[2], absolute_sum[2];
    double earlier, later, earlier_squared, later_squared, product;
};

static size_t find(const struct series *series, size_t from, bool poor)
{
    const bool *found = memchr(series->poor + from, poor, series->count - from);
    return found ? (size_t)(found - series->poor) : series->count;
}

static bool next_run(const struct series *series, struct run *run)
{
    run->from = find(series, run->to, false);
    run->to = find(series, run->from, true);
    return run->from < run->to;
}

static void note_extremes(struct extent *extent, const double *x, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        if (x[i] > x[extent->highest])
            extent->highest = i;
        if (x[i] < x[extent->lowest])
            extent->lowest = i;
    }
}

/* Returns the run's sum, of each value less `origin`. Few blocks hold a new extreme. */
static double add_extent(struct extent *extent, const double *x, struct run run, double origin)
{
    lanes sum = {0};
    size_t i = run.from;
    for (; i + EXTREMES_BLOCK <= run.to; i += EXTREMES_BLOCK) {
        double high = x[extent->highest], low = x[extent->lowest];
        lanes_mask beyond = {0};
#pragma GCC unroll 8
        for (size_t k = 0; k < EXTREMES_BLOCK; k += 2) {
            lanes values = lanes_at(x + i + k);
            sum += values - origin;
            beyond -= (lanes_mask)(values > high) + (lanes_mask)(values < low);
        }
        if (beyond[0] | beyond[1])
            note_extremes(extent, x, i, i + EXTREMES_BLOCK);
    }
    note_extremes(extent, x, i, run.to);
    for (; i < run.to; i++)
        sum[0] += x[i] - origin;
    return lanes_sum(sum);
}

static struct extent find_extent(const struct series *series)
{
    struct extent extent = {0};
    double sum = 0, index_sum = 0;
    for (struct run run = {0}; next_run(series, &run);) {
        if (extent.count == 0)
            extent.first = extent.highest = extent.lowest = run.from;
        sum += add_extent(&extent, series->values, run, series->values[extent.first]);
        extent.last = run.to - 1;
        extent.count += run.to - run.from;
        index_sum += (double)(run.to - run.from) * (double)(run.from + extent.last) / 2;
    }
    if (extent.count > 0) {
        extent.mean = series->values[extent.first] + sum / (double)extent.count;
        extent.mean_index = index_sum / (double)extent.count;
    }
    return extent;
}

static void add_powers_of_time(struct moments *sum, double count, double centre)
{
    double second = count * (count * count - 1) / 12;
    double fourth = second * (3 * count * count - 7) / 20, squared = centre * centre;
    sum->tt += count * squared + second;
    sum->ttt += centre * (count * squared + 3 * second);
    sum->tttt += squared * (count * squared + 6 * second) + fourth;
}

static void add_value(struct moments *sum, double x, double t)
{
    sum->xx += x * x;
    sum->xt += x * t;
    sum->xtt += x * t * t;
}

/* Sums over the values that have a neighbour on each side. */
struct inner {
    lanes x, xx, xt, xtt, product, absolute[2];
};

static inline void add_inner(struct inner *sum, lanes before, lanes here, lanes after, double mean,
                             lanes t)
{
    lanes x = here - mean, xt = x * t;
    sum->x += x;
    sum->xx += x * x;
    sum->xt += xt;
    sum->xtt += xt * t;
    sum->product += x * (after - mean);
    sum->absolute[0] += lanes_abs(after - here);
    sum->absolute[1] += lanes_abs(after - before);
}

static struct inner sum_inner(const double *x, size_t count, double mean, double first_t)
{
    struct inner sum = {0};
    lanes t = {first_t + 1, first_t + 2};
    size_t i = 1;
    for (; i + 2 < count; i += 2, t += 2)
        add_inner(&sum, lanes_at(x + i - 1), lanes_at(x + i), lanes_at(x + i + 1), mean, t);
    /* A lane that holds the mean adds nothing. */
    if (i + 1 < count)
        add_inner(&sum, (lanes){x[i - 1], mean}, (lanes){x[i], mean}, (lanes){x[i + 1], mean}, mean,
                  t);
    return sum;
}

static void add_run(struct moments *moments, struct lags *lags, const double *values,
                    struct run run, const struct extent *extent)
{
    const double *x = values + run.from;
    size_t count = run.to - run.from;
    double mean = extent->mean, first_t = (double)run.from - extent->mean_index;
    double head = x[0] - mean, tail = x[count - 1] - mean, steps = (double)count - 1;
    add_powers_of_time(moments, (double)count, first_t + steps / 2);
    add_value(moments, head, first_t);
    if (count < 2)
        return;
    add_value(moments, tail, first_t + steps);
    struct inner inner = sum_inner(x, count, mean, first_t);
    moments->xx += lanes_sum(inner.xx);
    moments->xt += lanes_sum(inner.xt);
    moments->xtt += lanes_sum(inner.xtt);

    lags->pairs[0] += steps;
    lags->pairs[1] += steps - 1;
    /* Signed differences cancel, all but those at the ends. */
    lags->signed_sum[0] += x[count - 1] - x[0];
    lags->signed_sum[1] += (x[count - 1] - x[1]) + (x[count - 2] - x[0]);
    lags->absolute_sum[0] += lanes_sum(inner.absolute[0]) + fabs(x[1] - x[0]);
    lags->absolute_sum[1] += lanes_sum(inner.absolute[1]);
    lags->earlier += lanes_sum(inner.x) + head;
    lags->later += lanes_sum(inner.x) + tail;
    lags->earlier_squared += lanes_sum(inner.xx) + head * head;
    lags->later_squared += lanes_sum(inner.xx) + tail * tail;
    lags->product += lanes_sum(inner.product) + head * (x[1] - mean);
}

static double correlation(double covariance, double variance_a, double variance_b)
{
    if (!(variance_a > 0 && variance_b > 0))
        return NAN;
    return fmax(-1, fmin(1, covariance / (sqrt(variance_a) * sqrt(variance_b))));
}

/* Zero when it is no more than the rounding of the subtraction. */
static double squares_about_mean(double squares, double sum, double count)
{
    double centred = squares - sum * sum / count;
    return centred > 1e-12 * squares ? centred : 0;
}

static void describe_extent(const struct series *series, const struct extent *extent, double *out)
{
    out[STAT_MEAN] = extent->mean;
    out[STAT_MAX] = series->values[extent->highest];
    out[STAT_MIN] = series->values[extent->lowest];
    out[STAT_RANGE] = out[STAT_MAX] - out[STAT_MIN];
    out[STAT_FIRST] = series->values[extent->first];
    out[STAT_LAST] = series->values[extent->last];
    out[STAT_T_MAX] = series->first_time_s + (double)extent->highest * series->period_s;
    out[STAT_T_MIN] = series->first_time_s + (double)extent->lowest * series->period_s;
    out[STAT_T_DIFF] = out[STAT_T_MAX] - out[STAT_T_MIN];
}

/* Least squares on polynomials made orthogonal, which is what a QR factorisation does. */
static void describe_trend(const struct series *series, const struct extent *extent,
                           const struct moments *sum, double *out)
{
    double count = (double)extent->count, period_s = series->period_s;
    if (extent->count < 2)
        return;
    out[STAT_SD] = sqrt(sum->xx / (count - 1));
    out[STAT_TIME_CORR] = correlation(sum->xt, sum->xx, sum->tt);
    out[STAT_SLOPE] = sum->xt / sum->tt / period_s;
    if (extent->count < 3)
        return;
    double skew = sum->ttt / sum->tt;
    double curvature =
        (sum->xtt - skew * sum->xt) / (sum->tttt - skew * sum->ttt - sum->tt * sum->tt / count);
    double centre_s = series->first_time_s + extent->mean_index * period_s;
    out[STAT_QUAD_BETA] = curvature / (period_s * period_s);
    out[STAT_QUAD_GAMMA] =
        out[STAT_SLOPE] - curvature * skew / period_s - 2 * out[STAT_QUAD_BETA] * centre_s;
}

static void describe_lags(const struct lags *sum, double *out)
{
    for (int lag = 0; lag < 2 && sum->pairs[lag] > 0; lag++) {
        out[STAT_DIFF1 + lag] = sum->signed_sum[lag] / sum->pairs[lag];
        out[STAT_ABSDIFF1 + lag] = sum->absolute_sum[lag] / sum->pairs[lag];
        if (out[STAT_SD] > 0)
            out[STAT_DIFF1_NORM + lag] = out[STAT_ABSDIFF1 + lag] / out[STAT_SD];
    }
    double pairs = sum->pairs[0];
    if (pairs < 3)
        return;
    out[STAT_AUTOCORR] = correlation(sum->product - sum->earlier * sum->later / pairs,
                                     squares_about_mean(sum->earlier_squared, sum->earlier, pairs),
                                     squares_about_mean(sum->later_squared, sum->later, pairs));
}

size_t series_describe(const struct series *series, double statistics[STAT_COUNT])
{
    for (int i = 0; i < STAT_COUNT; i++)
        statistics[i] = NAN;
    struct extent extent = find_extent(series);
    if (extent.count == 0)
        return 0;
    struct moments moments = {0};
    struct lags lags = {0};
    for (struct run run = {0}; next_run(series, &run);)
        add_run(&moments, &lags, series->values, run, &extent);
    describe_extent(series, &extent, statistics);
    describe_trend(series, &extent, &moments, statistics);
    describe_lags(&lags, statistics);
    return extent.count;
}
