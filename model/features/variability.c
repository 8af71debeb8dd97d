#include "model/features/variability.h"

#include <math.h>

#include "model/features/lanes.h"

#define INTERVALS_LEAST 4
#define DIFFERENCES_LEAST 3
#define SPECTRUM_INTERVALS_LEAST 8
#define CELLS_PER_BIN 2 /* a band is integrated in cells of half the spectrum's resolution */
#define CELLS_AT_ONCE 64
#define BAND_COUNT 4

static const double band_edges_hz[BAND_COUNT + 1] = {0, 0.0033, 0.04, 0.15, 0.4};

/* The intervals as a signal in time, under a Hann taper from the first to the last. */
struct tachogram {
    const struct beat *beats;
    size_t count;
    double start, span_s;
    double mean_s; /* under the taper */
    double taper_energy_s;
};

static double middle_of(const struct tachogram *tachogram, const struct beat *beat)
{
    return beat->time - tachogram->start - beat->interval_s / 2;
}

static double taper_at(const struct tachogram *tachogram, const struct beat *beat)
{
    return 0.5 - 0.5 * cos(2 * M_PI * middle_of(tachogram, beat) / tachogram->span_s);
}

static struct tachogram tachogram_of(const struct beat *beats, size_t count)
{
    while (isnan(beats[count - 1].interval_s))
        count--;
    for (; isnan(beats->interval_s); beats++)
        count--;
    struct tachogram tachogram = {beats, count, .start = beats->time - beats->interval_s};
    tachogram.span_s = beats[count - 1].time - tachogram.start;
    double weight_sum = 0, sum = 0;
    for (const struct beat *beat = beats; beat < beats + count; beat++) {
        if (isnan(beat->interval_s))
            continue;
        double taper = taper_at(&tachogram, beat), weight = taper * beat->interval_s;
        weight_sum += weight;
        sum += weight * beat->interval_s;
        tachogram.taper_energy_s += weight * taper;
    }
    tachogram.mean_s = sum / weight_sum;
    return tachogram;
}

/* Sums |X(f)|^2 at `cells` frequencies. The transform is taken at the intervals' own times:
 * interpolating them would lose high-frequency power and invent values across gaps. */
static double sum_of_power(const struct tachogram *tachogram, double first_hz, double step_hz,
                           int cells)
{
    lanes sums[CELLS_AT_ONCE] = {0}; /* real and imaginary */
    for (size_t i = 0; i < tachogram->count; i++) {
        const struct beat *beat = &tachogram->beats[i];
        if (isnan(beat->interval_s))
            continue;
        double angle = 2 * M_PI * middle_of(tachogram, beat);
        double height =
            taper_at(tachogram, beat) * beat->interval_s * (beat->interval_s - tachogram->mean_s);
        lanes term = height * (lanes){cos(angle * first_hz), sin(angle * first_hz)};
        sums[0] += term;
        if (cells == 1)
            continue;
        double turn_x = cos(angle * step_hz), turn_y = sin(angle * step_hz);
        lanes before = turn_x * term + turn_y * (lanes){term[1], -term[0]};
        /* Chebyshev's recurrence turns it by that angle for each further cell. */
        for (int cell = 1; cell < cells; cell++) {
            lanes next = 2 * turn_x * term - before;
            before = term;
            sums[cell] += term = next;
        }
    }
    lanes power = {0};
    for (int cell = 0; cell < cells; cell++)
        power += sums[cell] * sums[cell];
    return lanes_sum(power);
}

static double band_power_ms2(const struct tachogram *tachogram, double low_hz, double high_hz)
{
    /* Above half the heart rate the spectrum only mirrors itself. */
    high_hz = fmin(high_hz, 0.5 / tachogram->mean_s);
    int cells = (int)ceil((high_hz - low_hz) * tachogram->span_s * CELLS_PER_BIN);
    double step_hz = (high_hz - low_hz) / cells, sum = 0;
    for (int done = 0; done < cells; done += CELLS_AT_ONCE) {
        int now = cells - done < CELLS_AT_ONCE ? cells - done : CELLS_AT_ONCE;
        sum += sum_of_power(tachogram, low_hz + (done + 0.5) * step_hz, step_hz, now);
    }
    return 1e6 * 2 * sum * step_hz / tachogram->taper_energy_s;
}

/* The Poincaré plot sets each interval against the next. SD1 is the spread across its diagonal, and
 * SD2 the spread along it. */
static void describe_differences(const struct beat *beats, size_t count, double *measures)
{
    double differences = 0, squares = 0, large = 0;
    double mean[2] = {0}, spread[2] = {0};
    for (size_t i = 1; i < count; i++) {
        double difference_ms = 1000 * (beats[i].interval_s - beats[i - 1].interval_s);
        if (isnan(difference_ms))
            continue;
        differences++;
        squares += difference_ms * difference_ms;
        large += fabs(difference_ms) > 50;
        double point[2] = {difference_ms, 1000 * (beats[i].interval_s + beats[i - 1].interval_s)};
        for (int axis = 0; axis < 2; axis++) {
            double surprise = point[axis] - mean[axis];
            mean[axis] += surprise / differences;
            spread[axis] += surprise * (point[axis] - mean[axis]);
        }
    }
    if (differences < DIFFERENCES_LEAST)
        return;
    measures[RR_RMSSD] = sqrt(squares / differences);
    measures[RR_PRR50] = large / differences;
    for (int axis = 0; axis < 2; axis++)
        measures[RR_SD1 + axis] = sqrt(spread[axis] / (differences - 1) / 2);
}

void variability_describe(const struct beat *beats, size_t count, double measures[RR_COUNT])
{
    for (int i = 0; i < RR_COUNT; i++)
        measures[i] = NAN;
    double intervals = 0, mean_s = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(beats[i].interval_s))
            continue;
        double surprise = beats[i].interval_s - mean_s;
        mean_s += surprise / ++intervals;
        squares += surprise * (beats[i].interval_s - mean_s);
    }
    if (intervals < INTERVALS_LEAST)
        return;
    measures[RR_SD] = 1000 * sqrt(squares / (intervals - 1));
    describe_differences(beats, count, measures);
    if (intervals < SPECTRUM_INTERVALS_LEAST)
        return;
    struct tachogram tachogram = tachogram_of(beats, count);
    for (int band = 0; band < BAND_COUNT; band++) {
        measures[RR_ULF + band] =
            band_power_ms2(&tachogram, band_edges_hz[band], band_edges_hz[band + 1]);
    }
    measures[RR_LF_HF] = measures[RR_LF] / measures[RR_HF];
}
