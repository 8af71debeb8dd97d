#include "model/control/prober.h"

#include <string.h>

#include "model/signal/sample.h"

#define STEP_S (1.0 / GRID_RATE_HZ)
/* The weights share one sum, so that a fright uses as much of the range with one control as with
 * ten. */
#define WEIGHT_SUM 2.5
/* A stated direction is a weak belief, which a few minutes of probes can overturn. */
#define STATED_EFFECT 0.3
#define STATED_SD 0.8
/* Changes are taken between means over this long. */
#define MEAN_S 2
/* How much of a probe's effect on one change is still there in the next. */
#define PROBE_PERSISTENCE 0.6
#define CAUTION 1.3 /* for a robust fit that also chooses its lag */
#define T_DEGREES 4.0
#define NOISE_AT_FIRST 0.1
#define NOISE_LEAST 0.003
#define NOISE_MEMORY 60.0
/* A player changes: by this SD in an hour. */
#define DRIFT_PER_HOUR 0.1
/* In SDs. An effect is steered by from the first, until it falls to the second. */
#define TRUSTED_FROM 1.5
#define TRUSTED_UNTIL 1.0
/* Probes shrink from when an effect, or the least that matters, is this many SDs. */
#define SURE_FROM 1.7
#define EFFECT_THAT_MATTERS 0.2

void prober_seed(struct prober *prober, uint64_t seed)
{
    prober->random = random_seeded(seed, 0);
}

static enum direction direction_of(double effect)
{
    return effect > 0 ? DIRECTION_RISES : effect < 0 ? DIRECTION_FALLS : DIRECTION_UNKNOWN;
}

static void choose_direction(struct learned_control *item, enum direction stated)
{
    enum direction found = direction_of(item->belief.effect);
    double needed = found == stated ? 0 : found == item->direction ? TRUSTED_UNTIL : TRUSTED_FROM;
    bool trusted = fabs(item->belief.effect) >= needed * item->belief.sd;
    item->direction = trusted ? found : DIRECTION_UNKNOWN;
}

static void believe(struct learned_control *item, struct belief belief, enum direction stated)
{
    item->belief = belief;
    for (int lag = 0; lag < LAG_COUNT; lag++)
        item->by_lag[lag].belief = belief;
    bool likely = fabs(belief.effect) >= (TRUSTED_FROM + TRUSTED_UNTIL) / 2 * belief.sd;
    item->direction = likely ? direction_of(belief.effect) : DIRECTION_UNKNOWN;
    choose_direction(item, stated);
}

static const struct belief *find_belief(const struct control_beliefs *beliefs, const char *name)
{
    for (size_t i = 0; i < beliefs->count; i++)
        if (strcmp(beliefs->items[i].name, name) == 0)
            return &beliefs->items[i].belief;
    return NULL;
}

static struct belief starting_belief(const struct control *control,
                                     const struct control_beliefs *starts)
{
    const struct belief *given = find_belief(starts, control->name);
    int sign = (control->tension == DIRECTION_RISES) - (control->tension == DIRECTION_FALLS);
    return given ? *given : (struct belief){sign * STATED_EFFECT, STATED_SD};
}

void prober_set_controls(struct prober *prober, const struct controls *controls,
                         const struct control_beliefs *starts)
{
    const struct prober old = *prober;
    for (size_t i = 0; i < controls->count; i++) {
        const struct control *control = &controls->items[i];
        struct belief start = starting_belief(control, starts);
        int was = controls_find(&old.controls, control->name);
        const struct control *before = was < 0 ? NULL : &old.controls.items[was];
        if (before && before->range.low == control->range.low &&
            before->range.high == control->range.high && before->tension == control->tension &&
            old.items[was].start.effect == start.effect && old.items[was].start.sd == start.sd) {
            prober->items[i] = old.items[was];
        } else {
            prober->items[i] = (struct learned_control){.start = start};
            believe(&prober->items[i], start, control->tension);
        }
    }
    prober->controls = *controls;
}

void prober_restore(struct prober *prober, const struct control_beliefs *learned)
{
    for (size_t i = 0; i < prober->controls.count; i++) {
        const struct control *control = &prober->controls.items[i];
        const struct belief *belief = find_belief(learned, control->name);
        if (belief)
            believe(&prober->items[i], *belief, control->tension);
    }
}

static void draw(struct prober *prober, double size, const struct bounds *bounds)
{
    for (size_t i = 0; i < bounds->count; i++) {
        struct learned_control *item = &prober->items[i];
        double doubt = fmin(
            SURE_FROM * item->belief.sd / fmax(fabs(item->belief.effect), EFFECT_THAT_MATTERS), 1);
        double room = fmin(bounds->speed[i] * PROBE_S, bounds->max[i] - bounds->min[i]) / 2;
        item->drawn = fmin(size * doubt * doubt, room);
        if (random_bits(&prober->random) >> 63)
            item->drawn = -item->drawn;
    }
    prober->drew = true;
}

/* One change resembles the next, much more so from a watch than from single beats. This many say as
 * much as one independent change would. */
static double changes_per_independent(const struct prober *prober)
{
    double ratio =
        prober->run_square * (1 - PROBE_PERSISTENCE * PROBE_PERSISTENCE) / prober->surprise_square;
    return CAUTION * fmax(ratio, 1);
}

static void follow_noise(struct prober *prober, double surprise)
{
    double scaled = clamp(surprise / prober->noise, -3, 3);
    double count = prober->noise_count = fmin(prober->noise_count + 1, NOISE_MEMORY);
    prober->run = PROBE_PERSISTENCE * prober->run + scaled;
    prober->run_square += (prober->run * prober->run - prober->run_square) / count;
    prober->surprise_square += (scaled * scaled - prober->surprise_square) / count;
    prober->noise = fmax(prober->noise * (1 + (fabs(scaled) - 1) / count), NOISE_LEAST);
}

/* One Kalman update of each effect at that lag. Weighing it by Student's t keeps a fright in the
 * game from being put down to a probe. Returns the change that the effects did not explain. */
static double update_at_lag(struct prober *prober, int lag, const double *moves, double change)
{
    double surprise = change, noise = prober->noise * prober->noise, doubt = 0;
    for (size_t i = 0; i < prober->controls.count; i++) {
        const struct belief *belief = &prober->items[i].by_lag[lag].belief;
        surprise -= belief->effect * moves[i];
        doubt += belief->sd * moves[i] * belief->sd * moves[i];
    }
    double alike = changes_per_independent(prober);
    double misfit = 1 + surprise * surprise / (T_DEGREES * (noise + doubt));
    prober->log_likelihood[lag] -=
        ((T_DEGREES + 1) * log(misfit) + log(noise + doubt)) / (2 * alike);
    double variance = doubt + alike * noise * misfit;
    for (size_t i = 0; i < prober->controls.count; i++) {
        struct belief *belief = &prober->items[i].by_lag[lag].belief;
        double prior = belief->sd * belief->sd, gain = prior * moves[i] / variance;
        belief->effect += gain * surprise;
        belief->sd =
            sqrt(prior * (1 - gain * moves[i]) + DRIFT_PER_HOUR * DRIFT_PER_HOUR * MEAN_S / 3600);
    }
    return surprise;
}

/* Each lag's share of the belief. */
static void weigh_lags(const struct prober *prober, double shares[LAG_COUNT])
{
    double best = -INFINITY, total = 0;
    for (int lag = 0; lag < LAG_COUNT; lag++)
        best = fmax(best, prober->log_likelihood[lag]);
    for (int lag = 0; lag < LAG_COUNT; lag++)
        total += shares[lag] = exp(prober->log_likelihood[lag] - best);
    for (int lag = 0; lag < LAG_COUNT; lag++)
        shares[lag] /= total;
}

/* Where the lags disagree, that is doubt too. */
static struct belief belief_over_lags(const struct learned_control *item,
                                      const double shares[LAG_COUNT])
{
    double effect = 0, variance = 0;
    for (int lag = 0; lag < LAG_COUNT; lag++)
        effect += shares[lag] * item->by_lag[lag].belief.effect;
    for (int lag = 0; lag < LAG_COUNT; lag++) {
        const struct belief *belief = &item->by_lag[lag].belief;
        double apart = belief->effect - effect;
        variance += shares[lag] * (belief->sd * belief->sd + apart * apart);
    }
    return (struct belief){effect, sqrt(variance)};
}

static void learn(struct prober *prober, double change, double moves[LAG_COUNT][CONTROLS_MOST])
{
    double surprises[LAG_COUNT], shares[LAG_COUNT], surprise = 0;
    if (prober->noise_count == 0) {
        prober->noise = NOISE_AT_FIRST;
        prober->noise_count = prober->surprise_square = 1;
        prober->run_square = 3;
    }
    for (int lag = 0; lag < LAG_COUNT; lag++)
        surprises[lag] = update_at_lag(prober, lag, moves[lag], change);
    weigh_lags(prober, shares);
    for (int lag = 0; lag < LAG_COUNT; lag++)
        surprise += shares[lag] * surprises[lag];
    follow_noise(prober, surprise);

    for (size_t i = 0; i < prober->controls.count; i++) {
        struct learned_control *item = &prober->items[i];
        item->belief = belief_over_lags(item, shares);
        choose_direction(item, prober->controls.items[i].tension);
    }
}

/* Returns the change from the last period's mean, less the share `foreseen` of the change before.
 */
static double end_period(struct period_mean *mean, double steps, bool has_last, double foreseen)
{
    double value = mean->sum / steps, change = has_last ? value - mean->last : 0;
    double news = change - foreseen * mean->last_change;
    *mean = (struct period_mean){0, value, change};
    return news;
}

/* A watch's heart rate is so smooth that most of a change follows from the last. Only the rest can
 * tell of a probe. */
static void end_mean(struct prober *prober, double steps, bool has_last)
{
    double foreseen = fmax(prober->smoothness, 0), before = prober->body.last_change;
    double moves[LAG_COUNT][CONTROLS_MOST];
    double change = end_period(&prober->body, steps, has_last, foreseen);
    for (size_t i = 0; i < prober->controls.count; i++)
        for (int lag = 0; lag < LAG_COUNT; lag++)
            moves[lag][i] =
                end_period(&prober->items[i].by_lag[lag].mean, steps, has_last, foreseen);
    if (!has_last)
        return;
    learn(prober, change, moves);
    double agreement = before * prober->body.last_change > 0 ? 1 : -1;
    prober->smoothness += (agreement - prober->smoothness) / NOISE_MEMORY;
}

static double approach(double from, double to, double most)
{
    return fabs(to - from) <= most ? to : from + copysign(most, to - from);
}

static void follow_probes(struct prober *prober, const struct bounds *bounds, const double *steered)
{
    for (size_t i = 0; i < bounds->count; i++) {
        struct learned_control *item = &prober->items[i];
        double most = bounds->speed[i] * STEP_S, min = bounds->min[i], max = bounds->max[i];
        item->move = approach(item->move, item->drawn, most);
        item->room = fmin(approach(item->room, fabs(item->drawn), most), (max - min) / 2);
        /* The middle of a probe stays clear of the limits, so that it can go both ways. Its mean is
         * then 0 wherever the controller is, and the player's state cannot leak into it. */
        item->offset =
            clamp(steered[i], min + item->room, max - item->room) - steered[i] + item->move;
        for (int lag = 0; prober->steps && lag < LAG_COUNT; lag++)
            item->by_lag[lag].mean.sum += lag_step(&item->by_lag[lag].lag, lag, item->move, STEP_S);
    }
}

void prober_step(struct prober *prober, double body_part, double size, const struct bounds *bounds,
                 const double *steered)
{
    prober->drew = false;
    if (size == 0 || isnan(body_part))
        prober_pause(prober, false);
    else if (prober->steps++ % (PROBE_S * GRID_RATE_HZ) == 0)
        draw(prober, size, bounds);
    follow_probes(prober, bounds, steered);
    if (!prober->steps)
        return;
    long steps = (long)MEAN_S * GRID_RATE_HZ;
    prober->body.sum += body_part;
    if (prober->steps % steps == 0)
        end_mean(prober, (double)steps, prober->steps > steps);
}

void prober_pause(struct prober *prober, bool cut)
{
    for (size_t i = 0; (prober->steps || cut) && i < prober->controls.count; i++) {
        struct learned_control *item = &prober->items[i];
        item->drawn = 0;
        if (cut)
            item->move = item->room = item->offset = 0;
        for (int lag = 0; lag < LAG_COUNT; lag++)
            item->by_lag[lag] =
                (struct lagged_probes){item->by_lag[lag].belief, lag_at_rest(item->move)};
    }
    prober->drew = false;
    prober->steps = 0;
    prober->body.sum = 0;
}

void prober_weigh(const struct prober *prober, const struct bounds *bounds,
                  struct response *response)
{
    double total = 0;
    for (size_t i = 0; i < bounds->count; i++) {
        const struct learned_control *item = &prober->items[i];
        bool steers = item->direction != DIRECTION_UNKNOWN && bounds->min[i] < bounds->max[i];
        response->slope[i] = steers ? item->belief.effect : 0;
        total += fabs(response->slope[i]);
    }
    for (size_t i = 0; total > 0 && i < bounds->count; i++) {
        response->slope[i] *= WEIGHT_SUM / total;
        response->camera_offset -= response->slope[i] * bounds->home[i];
    }
}
