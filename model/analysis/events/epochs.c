#include "model/analysis/events/epochs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define STEP_S (1.0 / POINT_RATE_HZ)
#define LENGTH_MOST ((int)(EPOCH_BEFORE_MOST_S + EPOCH_AFTER_MOST_S) * POINT_RATE_HZ + 1)
#define RESPONSE_SEEN_S (RESPONSE_LATENCY_MOST_S + 3) /* by then a late one has peaked */

const char *const epoch_measure_names[EPOCH_MEASURE_COUNT] = {"hr",        "sc",        "tension",
                                                              "amplitude", "responded", "latency"};

/* One point of one measure. */
struct cell {
    struct tally own[TIMING_COUNT];    /* over the events of the participant in hand */
    struct tally across[TIMING_COUNT]; /* over the participants' means */
    struct {
        double count, mean, squares;
    } spread[2]; /* of those means: real, and shifted */
};

struct epochs {
    size_t before, length; /* in points; the event is at `before` */
    struct random random;
    struct cell *cells[EPOCH_KINDS_MOST]; /* NULL for a kind that has not been met */
};

static size_t cell_index(const struct epochs *epochs, enum epoch_measure measure, size_t point)
{
    return measure < EPOCH_CURVE_COUNT
               ? measure * epochs->length + point
               : EPOCH_CURVE_COUNT * epochs->length + measure - EPOCH_CURVE_COUNT;
}

static size_t cell_count(const struct epochs *epochs)
{
    return cell_index(epochs, EPOCH_MEASURE_COUNT, 0);
}

static const struct cell *cell_at(const struct epochs *epochs, size_t kind,
                                  enum epoch_measure measure, size_t point)
{
    static const struct cell empty;
    return epochs->cells[kind] ? &epochs->cells[kind][cell_index(epochs, measure, point)] : &empty;
}

struct epochs *epochs_create(double before_s, double after_s, uint64_t seed)
{
    struct epochs *epochs = allocate(1, sizeof *epochs);
    epochs->before = (size_t)(before_s * POINT_RATE_HZ);
    epochs->length = epochs->before + (size_t)(after_s * POINT_RATE_HZ) + 1;
    epochs->random = random_seeded(seed, 0);
    return epochs;
}

void epochs_free(struct epochs *epochs)
{
    for (size_t kind = 0; kind < EPOCH_KINDS_MOST; kind++)
        free(epochs->cells[kind]);
    free(epochs);
}

size_t epochs_length(const struct epochs *epochs, enum epoch_measure measure)
{
    return measure < EPOCH_CURVE_COUNT ? epochs->length : 1;
}

double epochs_time(const struct epochs *epochs, size_t point)
{
    return ((double)point - (double)epochs->before) * STEP_S;
}

/* One signal at `count` steps from `start`, by the nearest point. Returns how many are there. */
static size_t cut(const struct epoch_recording *recording, int signal, double start, size_t count,
                  double *values)
{
    size_t next = point_search(recording->points, recording->point_count, start - STEP_S / 2);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        bool near = next < recording->point_count &&
                    recording->points[next].time < start + ((double)i + 0.5 + 1e-6) * STEP_S;
        values[i] = near ? recording->points[next++].value[signal] : NAN;
        found += !isnan(values[i]);
    }
    return found;
}

/* As changes from the mean before the event, at least half of which must have been seen. */
static void cut_curve(const struct epochs *epochs, const struct epoch_recording *recording,
                      int signal, double time, double *values)
{
    cut(recording, signal, time + epochs_time(epochs, 0), epochs->length, values);
    struct tally before = {0};
    for (size_t i = 0; i < epochs->before && i < epochs->length; i++)
        tally_add(&before, values[i]);
    double level = 2 * before.count >= (double)epochs->before ? tally_mean(&before) : NAN;
    for (size_t i = 0; i < epochs->length; i++)
        values[i] -= level;
}

static const struct skin_response *first_response(const struct epoch_recording *recording,
                                                  double time)
{
    size_t low = 0, high = recording->response_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (recording->responses[middle].onset_time < time + RESPONSE_LATENCY_LEAST_S)
            low = middle + 1;
        else
            high = middle;
    }
    bool caused = low < recording->response_count &&
                  recording->responses[low].onset_time <= time + RESPONSE_LATENCY_MOST_S;
    return caused ? &recording->responses[low] : NULL;
}

static void measure_response(const struct epoch_recording *recording, double time,
                             struct epoch *epoch)
{
    const size_t needed = (size_t)(RESPONSE_SEEN_S * POINT_RATE_HZ);
    double values[LENGTH_MOST];
    const struct skin_response *response = first_response(recording, time);
    double none = cut(recording, EPOCH_SKIN, time, needed, values) == needed ? 0 : NAN;
    epoch->value[EPOCH_AMPLITUDE] = response ? response->amplitude_us : none;
    epoch->value[EPOCH_RESPONDED] = response ? 1 : none;
    epoch->value[EPOCH_LATENCY] = response ? response->onset_time - time : NAN;
    epoch->rise_s = response ? response->peak_time - response->onset_time : NAN;
}

struct epoch epochs_measure(const struct epochs *epochs, const struct epoch_recording *recording,
                            double time)
{
    struct epoch epoch;
    double values[LENGTH_MOST];
    for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++) {
        cut_curve(epochs, recording, signal, time, values);
        struct tally after = {0};
        for (size_t i = epochs->before + 1; i < epochs->length; i++)
            tally_add(&after, values[i]);
        bool seen = 2 * after.count >= (double)(epochs->length - epochs->before - 1);
        epoch.value[signal] = seen ? tally_mean(&after) : NAN;
    }
    measure_response(recording, time, &epoch);
    return epoch;
}

static void add_event(struct epochs *epochs, const struct epoch_recording *recording,
                      const struct timed_event *event, int timing)
{
    if (!epochs->cells[event->kind])
        epochs->cells[event->kind] = allocate(cell_count(epochs), sizeof(struct cell));
    struct cell *cell = epochs->cells[event->kind];
    double values[LENGTH_MOST];
    for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++) {
        cut_curve(epochs, recording, signal, event->time, values);
        for (size_t i = 0; i < epochs->length; i++)
            tally_add(&cell++->own[timing], values[i]);
    }
    struct epoch epoch;
    measure_response(recording, event->time, &epoch);
    for (int measure = EPOCH_CURVE_COUNT; measure < EPOCH_MEASURE_COUNT; measure++)
        tally_add(&cell++->own[timing], epoch.value[measure]);
}

void epochs_add(struct epochs *epochs, const struct epoch_recording *recording)
{
    if (!recording->point_count)
        return;
    double start = recording->points[0].time - STEP_S;
    double end = recording->points[recording->point_count - 1].time;
    struct timed_event *moved = allocate(recording->event_count, sizeof *moved);
    for (int timing = 0; timing < TIMING_COUNT; timing++) {
        size_t count = timed_events_shift(recording->events, recording->event_count, start, end,
                                          timing ? &epochs->random : NULL, moved);
        for (size_t i = 0; i < count; i++)
            add_event(epochs, recording, &moved[i], timing);
    }
    free(moved);
}

static double own_mean(const struct cell *cell, bool shifted)
{
    struct tally all = {0};
    for (int timing = shifted; timing < (shifted ? TIMING_COUNT : 1); timing++) {
        all.sum += cell->own[timing].sum;
        all.count += cell->own[timing].count;
    }
    return tally_mean(&all);
}

double epochs_own_mean(const struct epochs *epochs, size_t kind, enum epoch_measure measure,
                       size_t point, bool shifted)
{
    return own_mean(cell_at(epochs, kind, measure, point), shifted);
}

static void end_cell(struct cell *cell)
{
    for (int shifted = 0; shifted < 2; shifted++) {
        double value = own_mean(cell, shifted), surprise = value - cell->spread[shifted].mean;
        if (isnan(value))
            continue;
        cell->spread[shifted].mean += surprise / ++cell->spread[shifted].count;
        cell->spread[shifted].squares += surprise * (value - cell->spread[shifted].mean);
    }
    for (int timing = 0; timing < TIMING_COUNT; timing++)
        tally_add(&cell->across[timing], tally_mean(&cell->own[timing]));
    memset(cell->own, 0, sizeof cell->own);
}

void epochs_end_participant(struct epochs *epochs)
{
    for (size_t kind = 0; kind < EPOCH_KINDS_MOST; kind++)
        for (size_t i = 0; epochs->cells[kind] && i < cell_count(epochs); i++)
            end_cell(&epochs->cells[kind][i]);
}

struct epoch_mean epochs_mean(const struct epochs *epochs, size_t kind, enum epoch_measure measure,
                              size_t point, bool shifted)
{
    const struct cell *cell = cell_at(epochs, kind, measure, point);
    double count = cell->spread[shifted].count, mean = count ? cell->spread[shifted].mean : NAN;
    double error = count < 2 ? NAN : sqrt(cell->spread[shifted].squares / (count - 1) / count);
    double half = count < 2 ? NAN : error * student_quantile(1 - SIGNIFICANCE / 2, count - 1);
    return (struct epoch_mean){{mean, mean - half, mean + half}, (size_t)count};
}

/* Westfall and Young's correction: each strength is set against the largest of each timing. */
void epochs_test(const struct epochs *epochs, double p[EPOCH_KINDS_MOST][EPOCH_MEASURE_COUNT])
{
    double largest[TIMING_COUNT] = {0};
    for (size_t kind = 0; kind < EPOCH_KINDS_MOST; kind++) {
        for (int measure = 0; measure < EPOCH_MEASURE_COUNT; measure++) {
            double strength[TIMING_COUNT] = {0}, scored = 0;
            size_t first = measure < EPOCH_CURVE_COUNT ? epochs->before + 1 : 0;
            for (size_t i = first; measure <= EPOCH_AMPLITUDE && i < epochs_length(epochs, measure);
                 i++) {
                const struct cell *cell = cell_at(epochs, kind, measure, i);
                scored += cell->across[0].count && timings_score(cell->across, strength);
            }
            for (int timing = 0; scored && timing < TIMING_COUNT; timing++)
                largest[timing] = fmax(largest[timing], strength[timing] / scored);
            p[kind][measure] = scored ? strength[0] / scored : NAN;
        }
    }
    for (size_t kind = 0; kind < EPOCH_KINDS_MOST; kind++)
        for (int measure = 0; measure < EPOCH_MEASURE_COUNT; measure++)
            if (!isnan(p[kind][measure]))
                p[kind][measure] = timings_p(largest, p[kind][measure]);
}
