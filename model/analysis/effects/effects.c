#include "model/analysis/effects/effects.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/quantile.h"
#include "model/control/prober.h"

/* Tension drifts, so its changes over this long are compared, not its levels. */
#define CHANGE_S 2
#define RAMP_S 3.0 /* a probe's usual time to arrive */
#define T_DEGREES 4.0
#define NOISE_LEAST 0.003
#define PASSES 6
#define DRAWS_LEAST 10
#define NORMAL_SDS_PER_MEDIAN 1.4826
#define LEVEL 0.95

struct analysis {
    struct probed_session *sessions;
    size_t session_count;
    struct control_effect *effects;
    int *lags; /* for each name, the one that fits best so far */
    /* The change in tension that one probe should bring in each second after it. */
    double expected[LAG_COUNT][RESPONSE_S];
};

/* Sums over draws, of the draw times the match between what it should bring and what followed. */
struct sums {
    double body;             /* in the body part */
    double unit;             /* in the control itself, seen through the lag */
    double slope;            /* the same, by the weights' slopes */
    double residual_squares; /* in what the present estimate leaves of the body part */
};

static void to_changes(double *values, size_t count)
{
    for (size_t i = count; i-- > 0;)
        values[i] = i < CHANGE_S ? NAN : values[i] - values[i - CHANGE_S];
}

static void expect(double expected[RESPONSE_S], int index)
{
    struct lag lag = {0};
    double shown[CHANGE_S + RESPONSE_S] = {0};
    for (int second = 0; second < RESPONSE_S; second++) {
        double probe =
            clamp((second + 0.5) / RAMP_S, 0, 1) - clamp((second + 0.5 - PROBE_S) / RAMP_S, 0, 1);
        shown[CHANGE_S + second] = lag_step(&lag, index, probe, 1);
    }
    to_changes(shown, COUNT_OF(shown));
    memcpy(expected, shown + CHANGE_S, RESPONSE_S * sizeof *shown);
}

/* Free the result. */
static double *lagged_moves(const struct probed_control *control, size_t seconds, int index)
{
    double *moves = allocate(seconds, sizeof *moves), unit = NAN;
    struct lag lag = {0};
    for (size_t i = 0; i < seconds; i++) {
        if (isnan(unit))
            lag = lag_at_rest(control->unit[i]);
        unit = isnan(control->unit[i]) ? unit : control->unit[i];
        moves[i] = lag_step(&lag, index, unit, 1);
    }
    to_changes(moves, seconds);
    for (size_t i = 0; i < seconds; i++)
        moves[i] = isnan(moves[i]) ? 0 : moves[i];
    return moves;
}

static void add_effect(const struct analysis *analysis, const struct probed_session *session,
                       const struct probed_control *control, double sign, double *changes)
{
    double effect = analysis->effects[control->name].effect;
    double *moves = lagged_moves(control, session->seconds, analysis->lags[control->name]);
    for (size_t i = 0; isfinite(effect) && i < session->seconds; i++)
        changes[i] += sign * effect * moves[i];
    free(moves);
}

/* The body part's changes, less what the controls explain of them. Free the result. */
static double *residuals(const struct analysis *analysis, const struct probed_session *session)
{
    double *changes = allocate(session->seconds, sizeof *changes);
    memcpy(changes, session->body, session->seconds * sizeof *changes);
    to_changes(changes, session->seconds);
    for (size_t i = 0; i < session->control_count; i++)
        add_effect(analysis, session, &session->controls[i], -1, changes);
    return changes;
}

/* Student's t over the session's own noise, so that a fright or a restless player counts for less.
 * A missing change gets no weight. `slopes`, unless NULL, gets the slope of each weighted change
 * against the change itself, which is what sets an estimate's error. Free the result. */
static double *weigh(const double *changes, size_t seconds, double *slopes)
{
    double *weights = allocate(seconds, sizeof *weights);
    size_t count = 0;
    for (size_t i = 0; i < seconds; i++)
        if (isfinite(changes[i]) && changes[i] != 0)
            weights[count++] = fabs(changes[i]);
    double noise = fmax(NORMAL_SDS_PER_MEDIAN * sample_median(weights, count), NOISE_LEAST);
    for (size_t i = 0; i < seconds; i++) {
        double misfit = changes[i] * changes[i] / (T_DEGREES * noise * noise);
        weights[i] = isfinite(misfit) ? 1 / (noise * (1 + misfit)) : 0;
        if (slopes)
            slopes[i] = isfinite(misfit) ? weights[i] * (1 - misfit) / (1 + misfit) : 0;
    }
    return weights;
}

static double match(const double *expected, const struct draw *draw, const double *weights,
                    const double *changes, size_t seconds)
{
    double sum = 0;
    for (size_t i = 0, at = draw->second; i < RESPONSE_S && at < seconds; i++, at++)
        if (weights[at] != 0)
            sum += expected[i] * weights[at] * changes[at];
    return draw->offset * sum;
}

static void sum_session(const struct analysis *analysis, const struct probed_session *session,
                        const struct probed_control *control, const double *residual,
                        struct sums sums[LAG_COUNT])
{
    size_t seconds = session->seconds;
    double *slopes = allocate(seconds, sizeof *slopes);
    double *weights = weigh(residual, seconds, slopes),
           *changes = allocate(seconds, sizeof *changes);
    memcpy(changes, residual, seconds * sizeof *changes);
    add_effect(analysis, session, control, 1, changes);
    for (int lag = 0; lag < LAG_COUNT; lag++) {
        const double *expected = analysis->expected[lag];
        double *moves = lagged_moves(control, seconds, lag);
        sums[lag] = (struct sums){0};
        for (const struct draw *draw = control->draws; draw < control->draws + control->draw_count;
             draw++) {
            double body = match(expected, draw, weights, changes, seconds);
            double rest = match(expected, draw, weights, residual, seconds);
            sums[lag].body += body;
            sums[lag].unit += match(expected, draw, weights, moves, seconds);
            sums[lag].slope += match(expected, draw, slopes, moves, seconds);
            sums[lag].residual_squares += rest * rest;
        }
        free(moves);
    }
    free(slopes);
    free(weights);
    free(changes);
}

static double strength(const struct sums *sums)
{
    return fabs(sums->body) / sqrt(sums->residual_squares);
}

static double z_score(const struct sums *sums)
{
    return strength(sums) * sums->slope / sums->unit;
}

static bool can_tell(const struct control_effect *effect, const struct sums *sums)
{
    return effect->draw_count >= DRAWS_LEAST && sums->unit > 0 && sums->slope > 0 &&
           sums->residual_squares > 0;
}

/* Renews every effect and its lag from the residuals that the last pass left. */
static void fit(struct analysis *analysis, struct sums (*totals)[LAG_COUNT], size_t name_count)
{
    memset(totals, 0, name_count * sizeof *totals);
    for (size_t s = 0; s < analysis->session_count; s++) {
        struct probed_session *session = &analysis->sessions[s];
        double *residual = residuals(analysis, session);
        for (size_t c = 0; c < session->control_count; c++) {
            struct probed_control *control = &session->controls[c];
            struct sums sums[LAG_COUNT], *own = &sums[analysis->lags[control->name]];
            sum_session(analysis, session, control, residual, sums);
            bool enough = control->draw_count >= DRAWS_LEAST && own->unit > 0 && own->slope > 0;
            control->effect = enough ? own->body / own->unit : NAN;
            control->se = enough ? sqrt(own->residual_squares) / own->slope : NAN;
            for (int lag = 0; lag < LAG_COUNT; lag++) {
                struct sums *total = &totals[control->name][lag];
                total->body += sums[lag].body;
                total->unit += sums[lag].unit;
                total->slope += sums[lag].slope;
                total->residual_squares += sums[lag].residual_squares;
            }
        }
        free(residual);
    }
    for (size_t name = 0; name < name_count; name++) {
        int best = 0;
        for (int lag = 1; lag < LAG_COUNT; lag++)
            best = strength(&totals[name][lag]) > strength(&totals[name][best]) ? lag : best;
        const struct sums *sums = &totals[name][best];
        struct control_effect *effect = &analysis->effects[name];
        analysis->lags[name] = best;
        effect->effect = can_tell(effect, sums) ? sums->body / sums->unit : NAN;
    }
}

/* The statistic at each lag: as it was drawn, and under each redraw. */
struct redrawn {
    double drawn[LAG_COUNT], again[REDRAWS][LAG_COUNT];
};

/* If the control does nothing, the body is the same whichever way each probe went. */
static void redraw_session(const struct analysis *analysis, const struct probed_session *session,
                           const struct probed_control *control, const double *residual,
                           struct redrawn *redrawn)
{
    double *changes = allocate(session->seconds, sizeof *changes);
    memcpy(changes, residual, session->seconds * sizeof *changes);
    add_effect(analysis, session, control, 1, changes);
    double *weights = weigh(changes, session->seconds, NULL);
    struct random random = random_seeded(session->seed, 1 + control->name);
    for (size_t k = 0; k < control->draw_count; k++) {
        double matches[LAG_COUNT];
        for (int lag = 0; lag < LAG_COUNT; lag++)
            redrawn->drawn[lag] += matches[lag] = match(analysis->expected[lag], &control->draws[k],
                                                        weights, changes, session->seconds);
        uint64_t bits = 0;
        for (size_t r = 0; r < REDRAWS; r++, bits >>= 1) {
            bits = r % 64 ? bits : random_bits(&random);
            double sign = 1 - 2 * (double)(bits & 1);
            for (int lag = 0; lag < LAG_COUNT; lag++)
                redrawn->again[r][lag] += sign * matches[lag];
        }
    }
    free(changes);
    free(weights);
}

static double strongest(const double sums[LAG_COUNT], const double spread[LAG_COUNT])
{
    double most = 0;
    for (int lag = 0; lag < LAG_COUNT; lag++)
        most = fmax(most, fabs(sums[lag]) / spread[lag]);
    return most;
}

/* Sets p. The strongest lag is chosen afresh in each redraw, so choosing it is paid for. Returns
 * the strength that is reached by chance one time in twenty. */
static double test(const struct redrawn *redrawn, struct control_effect *effect)
{
    double spread[LAG_COUNT] = {0}, strengths[REDRAWS], beaten = 1;
    for (int lag = 0; lag < LAG_COUNT; lag++) {
        for (size_t r = 0; r < REDRAWS; r++)
            spread[lag] += redrawn->again[r][lag] * redrawn->again[r][lag] / REDRAWS;
        spread[lag] = sqrt(spread[lag]);
    }
    for (size_t r = 0; r < REDRAWS; r++) {
        strengths[r] = strongest(redrawn->again[r], spread);
        beaten += strengths[r] >= strongest(redrawn->drawn, spread);
    }
    effect->p = beaten / (REDRAWS + 1);
    sample_sort(strengths, REDRAWS);
    return sorted_quantile(strengths, REDRAWS, LEVEL);
}

/* A profile interval: it takes in every lag that fits nearly as well as the best. */
static void set_interval(const struct sums sums[LAG_COUNT], int best, double critical,
                         struct control_effect *effect)
{
    effect->low = effect->high = effect->effect;
    for (int lag = 0; lag < LAG_COUNT; lag++) {
        if (sums[lag].unit <= 0 || sums[lag].slope <= 0)
            continue;
        double room =
            critical * critical + pow(z_score(&sums[lag]), 2) - pow(z_score(&sums[best]), 2);
        if (room <= 0)
            continue;
        double half = sqrt(room * sums[lag].residual_squares) / sums[lag].slope;
        effect->low = fmin(effect->low, sums[lag].body / sums[lag].unit - half);
        effect->high = fmax(effect->high, sums[lag].body / sums[lag].unit + half);
    }
}

/* Players differ by what their own errors do not explain (DerSimonian and Laird), and are taken to
 * differ by at least half the effect, since a few sessions cannot show that they do not. */
static void set_sd(const struct analysis *analysis, size_t name, const struct sums *sums)
{
    struct control_effect *effect = &analysis->effects[name];
    double total = 0, squares = 0, misfit = 0, count = 0;
    for (size_t s = 0; s < analysis->session_count; s++) {
        const struct probed_session *session = &analysis->sessions[s];
        for (size_t c = 0; c < session->control_count; c++) {
            const struct probed_control *control = &session->controls[c];
            if (control->name != name || !(control->se > 0))
                continue;
            double weight = 1 / (control->se * control->se);
            total += weight;
            squares += weight * weight;
            misfit += weight * pow(control->effect - effect->effect, 2);
            count++;
        }
    }
    double between = count > 1 ? (misfit - count + 1) / (total - squares / total) : 0;
    effect->sd = sqrt(sums->residual_squares / (sums->slope * sums->slope) +
                      fmax(between, effect->effect * effect->effect / 4));
}

static void average_responses(const struct analysis *analysis, size_t name)
{
    struct control_effect *effect = &analysis->effects[name];
    double sizes[RESPONSE_S] = {0};
    for (size_t s = 0; s < analysis->session_count; s++) {
        const struct probed_session *session = &analysis->sessions[s];
        for (size_t c = 0; c < session->control_count; c++) {
            const struct probed_control *control = &session->controls[c];
            for (size_t k = 0; control->name == name && k < control->draw_count; k++) {
                const struct draw *draw = &control->draws[k];
                for (size_t i = 0; i < RESPONSE_S && draw->second + i < session->seconds; i++) {
                    const double *body = &session->body[draw->second];
                    double moved = draw->offset * (body[i] - body[0]);
                    if (isnan(moved))
                        continue;
                    effect->response[i] += moved;
                    effect->response_se[i] += moved * moved;
                    sizes[i] += draw->offset * draw->offset;
                }
            }
        }
    }
    for (size_t i = 0; i < RESPONSE_S; i++) {
        effect->response[i] /= sizes[i];
        effect->response_se[i] = sqrt(effect->response_se[i]) / sizes[i];
    }
}

void effects_estimate(struct probed_session *sessions, size_t session_count,
                      struct control_effect *effects, size_t name_count)
{
    struct analysis analysis = {sessions, session_count, effects,
                                allocate(name_count, sizeof(int))};
    struct sums(*totals)[LAG_COUNT] = allocate(name_count, sizeof *totals);
    struct redrawn *redrawn = allocate(name_count, sizeof *redrawn);
    for (int lag = 0; lag < LAG_COUNT; lag++)
        expect(analysis.expected[lag], lag);
    for (size_t name = 0; name < name_count; name++)
        effects[name] = (struct control_effect){NAN, NAN, NAN, NAN, NAN, NAN};
    for (size_t s = 0; s < session_count; s++) {
        for (size_t c = 0; c < sessions[s].control_count; c++) {
            effects[sessions[s].controls[c].name].draw_count += sessions[s].controls[c].draw_count;
            effects[sessions[s].controls[c].name].session_count++;
        }
    }
    for (int pass = 0; pass < PASSES; pass++)
        fit(&analysis, totals, name_count);
    for (size_t s = 0; s < session_count; s++) {
        double *residual = residuals(&analysis, &sessions[s]);
        for (size_t c = 0; c < sessions[s].control_count; c++)
            redraw_session(&analysis, &sessions[s], &sessions[s].controls[c], residual,
                           &redrawn[sessions[s].controls[c].name]);
        free(residual);
    }
    for (size_t name = 0; name < name_count; name++) {
        int lag = analysis.lags[name];
        average_responses(&analysis, name);
        if (isnan(effects[name].effect))
            continue;
        effects[name].lag_s = body_lags_s[lag];
        set_interval(totals[name], lag, test(&redrawn[name], &effects[name]), &effects[name]);
        set_sd(&analysis, name, &totals[name][lag]);
    }
    free(analysis.lags);
    free(totals);
    free(redrawn);
}
