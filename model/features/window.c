#include "model/features/window.h"

#include <math.h>

#define SAMPLES_LEAST ((size_t)6 * GRID_RATE_HZ)
#define GOOD_SHARE_LEAST (1.0 / 3) /* less would speak for a window that was mostly not seen */
#define SPECTRUM_SHARE_LEAST 0.5   /* holes leak power between the bands */
#define EXACT_STREAM_SHARE 0.8     /* of another's good signal, and the more exact one is used */
#define HEART_RATES_ENOUGH 4       /* for every statistic, if they vary */
#define TONIC_BLOCK ((size_t)10 * GRID_RATE_HZ)

/* What one source gives. */
struct measures {
    double value[MEASURES_MOST];
    enum feature_gap gap[MEASURES_MOST]; /* the reason, should the value be missing */
};

static void explain(struct measures *measures, enum feature_gap gap)
{
    for (int i = 0; i < MEASURES_MOST; i++)
        measures->gap[i] = gap;
}

static void withhold(struct measures *measures, enum feature_gap gap)
{
    explain(measures, gap);
    for (int i = 0; i < MEASURES_MOST; i++)
        measures->value[i] = NAN;
}

static double share_of(const struct window *window, size_t good)
{
    return window->samples > 0 ? (double)good / (double)window->samples : 0;
}

/* If not, the measures are withheld with the reason. */
static bool has_enough(const struct window *window, bool exists, size_t good,
                       struct measures *measures)
{
    if (exists && good >= SAMPLES_LEAST && share_of(window, good) >= GOOD_SHARE_LEAST)
        return true;
    enum feature_gap gap = window->young ? FEATURE_TOO_SHORT : FEATURE_POOR_SIGNAL;
    withhold(measures, exists ? gap : FEATURE_NO_SIGNAL);
    return false;
}

static enum feature_gap few_beats(const struct window *window)
{
    return window->young ? FEATURE_TOO_SHORT : FEATURE_TOO_FEW_BEATS;
}

/* One stream serves a whole window, since no two sensors time a beat alike. */
static const struct heart_window *best_stream(const struct window *window, bool for_variability)
{
    const struct heart_window *best = NULL;
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        const struct heart_window *stream = &window->heart[i];
        if (!stream->exists || (best && for_variability && stream->flaw))
            continue;
        if (!best || (double)best->good < EXACT_STREAM_SHARE * (double)stream->good)
            best = stream;
    }
    return best ? best : &window->heart[HEART_PULSE];
}

static void describe_pulse(const struct window *window, struct measures *out)
{
    const struct heart_window *pulse = &window->heart[HEART_PULSE];
    if (!has_enough(window, pulse->exists, pulse->good, out))
        return;
    series_describe(&window->bvp, out->value);
    double sum = 0;
    for (size_t i = 0; i < pulse->beat_count; i++)
        sum += pulse->beats[i].amplitude;
    out->value[PULSE_AMPLITUDE] = pulse->beat_count > 0 ? sum / (double)pulse->beat_count : NAN;
    explain(out, FEATURE_CONSTANT);
    out->gap[PULSE_AMPLITUDE] = few_beats(window);
}

static void describe_beats(const struct window *window, struct measures *out)
{
    const struct heart_window *stream = best_stream(window, true);
    if (stream->exists && stream->flaw) {
        withhold(out, stream->flaw);
        return;
    }
    if (!has_enough(window, stream->exists, stream->good, out))
        return;
    variability_describe(stream->beats, stream->beat_count, out->value);
    explain(out, few_beats(window));
    if (out->value[RR_HF] == 0)
        out->gap[RR_LF_HF] = FEATURE_CONSTANT;
    if (share_of(window, stream->good) >= SPECTRUM_SHARE_LEAST)
        return;
    for (int band = RR_ULF; band <= RR_LF_HF; band++) {
        out->value[band] = NAN;
        out->gap[band] = window->young ? FEATURE_TOO_SHORT : FEATURE_POOR_SIGNAL;
    }
}

static void describe_rate(const struct window *window, struct measures *out)
{
    const struct heart_window *stream = best_stream(window, false);
    if (!has_enough(window, stream->exists, stream->good, out))
        return;
    bool steady = series_describe(&stream->rates, out->value) >= HEART_RATES_ENOUGH &&
                  out->value[STAT_RANGE] == 0;
    explain(out, steady ? FEATURE_CONSTANT : few_beats(window));
}

/* The level beneath the responses: the mean, over blocks, of the lowest value in each. */
static double tonic_level(const struct series *sc)
{
    double sum = 0, blocks = 0;
    for (size_t start = 0; start < sc->count; start += TONIC_BLOCK) {
        double lowest = INFINITY;
        for (size_t i = start; i < start + TONIC_BLOCK && i < sc->count; i++)
            if (!sc->poor[i] && sc->values[i] < lowest)
                lowest = sc->values[i];
        if (lowest < INFINITY) {
            sum += lowest;
            blocks++;
        }
    }
    return sum / blocks;
}

/* Returns how many samples were good. */
static size_t describe_skin(const struct window *window, struct measures *out)
{
    size_t good = series_describe(&window->sc, out->value);
    if (!has_enough(window, window->has_sc, good, out))
        return good;
    double count = (double)window->response_count, sum = 0;
    for (size_t i = 0; i < window->response_count; i++)
        sum += window->responses[i].amplitude_us;
    out->value[SKIN_TONIC] = tonic_level(&window->sc);
    out->value[SKIN_RESPONSES] = count * 60 * GRID_RATE_HZ / (double)good;
    out->value[SKIN_AMPLITUDE] = count > 0 ? sum / count : NAN;
    explain(out, FEATURE_CONSTANT);
    out->gap[SKIN_AMPLITUDE] = FEATURE_NO_RESPONSES;
    return good;
}

void window_describe(const struct window *window, struct feature_set *features)
{
    struct measures measures[FROM_ANY];
    describe_pulse(window, &measures[FROM_PULSE]);
    describe_beats(window, &measures[FROM_BEATS]);
    describe_rate(window, &measures[FROM_RATE]);
    size_t skin_good = describe_skin(window, &measures[FROM_SKIN]);
    for (int i = 0; i < WINDOW_FEATURE_COUNT; i++) {
        const struct measures *source = &measures[feature_table[i].source];
        double value = source->value[feature_table[i].measure];
        features->value[i] = isfinite(value) ? value : NAN;
        features->gap[i] =
            isfinite(value) ? FEATURE_PRESENT : source->gap[feature_table[i].measure];
    }

    const struct heart_window *heart = best_stream(window, false);
    features->heart_share = heart->exists ? share_of(window, heart->good) : NAN;
    features->skin_share = window->has_sc ? share_of(window, skin_good) : NAN;
    features->good_share = fmax(fmin(features->heart_share, features->skin_share), 0);
}
