#include "model/estimate/surface.h"

#include <math.h>

#include "model/base/distributions.h"

#define TERMS_MOST (DIMENSIONS_MOST * ORDER_MOST)
#define REACTIONS_PER_ORDER 5
#define P_TO_ENTER 0.01
#define P_TO_STAY 0.015
#define TAPER_SD 2.0
#define BORROWED_DEGREES 2.0      /* the weight of everybody's spread in a small sample's */
#define PLAYER_VARIANCE_LEAST 0.1 /* of the trial variance, so that no event counts for nothing */

/* Centred sums of products of the terms and, last, of what they are to explain. */
struct scatter {
    double sums[TERMS_MOST + 1][TERMS_MOST + 1];
    int terms;
    double degrees;
};

static void expand(const double *centre, const float *prior, int dimension_count, double *terms)
{
    for (int d = 0; d < dimension_count; d++) {
        double x = isnan(prior[d]) ? 0 : prior[d] - centre[d], power = 1;
        for (int order = 0; order < ORDER_MOST; order++)
            terms[d * ORDER_MOST + order] = power *= x;
    }
}

static double polynomial(const struct surface *surface, const double *centre, const float *prior,
                         int dimension_count)
{
    double terms[TERMS_MOST], value = surface->constant;
    expand(centre, prior, dimension_count, terms);
    for (int d = 0; d < dimension_count; d++)
        for (int order = 0; order < ORDER_MOST; order++)
            value += surface->coefficient[d][order] * terms[d * ORDER_MOST + order];
    return value;
}

double surface_at(const struct surface *surface, const double *centre, const float *prior,
                  int dimension_count)
{
    double value = polynomial(surface, centre, prior, dimension_count);
    return fmin(fmax(value, surface->low), surface->high);
}

static double residual(const struct observations *seen, size_t index, const struct surface *surface)
{
    const struct reaction *reaction = seen->items[index];
    return reaction->change[seen->dimension] -
           polynomial(surface, seen->centre, reaction->prior, seen->dimension_count);
}

/* Adds a group of reactions, centred on its own means. */
static void scatter_add(struct scatter *scatter, const struct observations *group,
                        const struct surface *base)
{
    double mean[TERMS_MOST + 1] = {0}, away[TERMS_MOST + 1] = {0};
    int last = scatter->terms;
    for (size_t i = 0; i < group->count; i++) {
        expand(group->centre, group->items[i]->prior, group->dimension_count, away);
        away[last] = residual(group, i, base);
        for (int a = 0; a <= last; a++) {
            away[a] -= mean[a];
            mean[a] += away[a] / (i + 1.0);
        }
        for (int a = 0; a <= last; a++)
            for (int b = 0; b <= last; b++)
                scatter->sums[a][b] += away[a] * away[b] * (i / (i + 1.0));
    }
    scatter->degrees += group->count - 1.0;
}

/* Goodnight's sweep, which brings a term into the regression or takes it out again. */
static void sweep(struct scatter *scatter, int term)
{
    double pivot = scatter->sums[term][term];
    for (int b = 0; b <= scatter->terms; b++)
        scatter->sums[term][b] /= pivot;
    for (int a = 0; a <= scatter->terms; a++) {
        if (a == term)
            continue;
        double factor = scatter->sums[a][term];
        for (int b = 0; b <= scatter->terms; b++)
            scatter->sums[a][b] -= factor * scatter->sums[term][b];
        scatter->sums[a][term] = -factor / pivot;
    }
    scatter->sums[term][term] = 1 / pivot;
}

/* Whether a term that explains `explained` is significant at `level` against what is left. */
static bool is_significant(double explained, double left, double degrees, double level)
{
    return left <= 0 || student_test(sqrt(explained * degrees / left), degrees) < level;
}

/* By how much the residual sum of squares moves when the term is swept. */
static double worth(const struct scatter *scatter, int term)
{
    double with_target = scatter->sums[term][scatter->terms];
    return with_target * with_target / scatter->sums[term][term];
}

/* A term that no longer earns its place, or else the best newcomer that does; or -1. */
static int next_step(const struct scatter *now, const struct scatter *first, const bool *inside)
{
    double unexplained = fmax(now->sums[now->terms][now->terms], 0), best_worth = 0;
    int best = -1;
    for (int term = 0; term < now->terms; term++) {
        if (inside[term]) {
            if (!is_significant(worth(now, term), unexplained, now->degrees, P_TO_STAY))
                return term;
            continue;
        }
        bool affordable = first->degrees + 1 >= REACTIONS_PER_ORDER * (term % ORDER_MOST + 1);
        bool independent = now->sums[term][term] > 1e-6 * first->sums[term][term] + 1e-12;
        if (affordable && independent && worth(now, term) > best_worth) {
            best_worth = worth(now, term);
            best = term;
        }
    }
    double left = now->degrees - 1;
    bool earns = left >= 3 && best_worth > 1e-10 &&
                 is_significant(best_worth, unexplained - best_worth, left, P_TO_ENTER);
    return earns ? best : -1;
}

/* Adds the chosen terms to the surface. Leaves the residual scatter and its degrees behind. */
static void add_stepwise_terms(struct scatter *scatter, struct surface *surface)
{
    const struct scatter first = *scatter;
    bool inside[TERMS_MOST] = {0};
    for (int step = 0; step < 2 * TERMS_MOST; step++) {
        int term = next_step(scatter, &first, inside);
        if (term < 0)
            break;
        sweep(scatter, term);
        inside[term] = !inside[term];
        scatter->degrees += inside[term] ? -1 : 1;
    }
    for (int term = 0; term < scatter->terms; term++)
        if (inside[term])
            surface->coefficient[term / ORDER_MOST][term % ORDER_MOST] +=
                scatter->sums[term][scatter->terms];
}

struct spread {
    double mean, squares;
};

static struct spread spread_around(const struct observations *seen, const struct surface *surface)
{
    struct spread spread = {0};
    for (size_t i = 0; i < seen->count; i++) {
        double away = residual(seen, i, surface) - spread.mean;
        spread.mean += away / (i + 1.0);
        spread.squares += away * away * (i / (i + 1.0));
    }
    return spread;
}

/* The reactions of the player whose first is at `start`. */
static struct observations player_from(const struct observations *all, size_t start)
{
    struct observations own = *all;
    own.items += start;
    own.count = 1;
    while (start + own.count < all->count && own.items[own.count]->player == own.items[0]->player)
        own.count++;
    return own;
}

/* One-way analysis of variance, with players as groups of unequal size. */
static void split_variance(const struct observations *all, struct common_surface *common)
{
    const struct surface flat = {0};
    double within = 0, between = 0, changes = 0, players = 0, squared_sizes = 0, n = all->count;
    for (size_t start = 0; start < all->count; players++) {
        struct observations own = player_from(all, start);
        struct spread spread = spread_around(&own, &common->surface);
        within += spread.squares;
        between += own.count * spread.mean * spread.mean;
        changes += spread_around(&own, &flat).squares;
        squared_sizes += (double)own.count * own.count;
        start += own.count;
    }
    /* Without repeats the two cannot be told apart, and get half each. */
    double half = (within + between) / fmax(n - 1, 1) / 2, degrees = n - players;
    common->trial_variance = (within + half) / (degrees + 1);
    common->change_variance = (changes + half) / (degrees + 1);
    double excess = between - (players - 1) * common->trial_variance;
    common->player_variance = fmax(players > 1 ? excess / (n - squared_sizes / n) : 0,
                                   PLAYER_VARIANCE_LEAST * common->trial_variance);
}

static void set_taper(struct surface *surface, double mean, double variance)
{
    surface->low = mean - TAPER_SD * sqrt(variance);
    surface->high = mean + TAPER_SD * sqrt(variance);
}

struct common_surface surface_fit_common(const struct observations *observations)
{
    struct common_surface common = {.surface.count = observations->count};
    if (!observations->count)
        return common;
    struct surface *surface = &common.surface;
    struct spread changes = spread_around(observations, surface);
    /* Within players, or those who both rest higher and react more would pass for a slope. */
    struct scatter scatter = {.terms = observations->dimension_count * ORDER_MOST};
    for (size_t start = 0; start < observations->count;) {
        struct observations own = player_from(observations, start);
        scatter_add(&scatter, &own, surface);
        start += own.count;
    }
    if (scatter.degrees < observations->count / 4.0) {
        scatter = (struct scatter){.terms = scatter.terms};
        scatter_add(&scatter, observations, surface);
    }
    add_stepwise_terms(&scatter, surface);
    struct spread left = spread_around(observations, surface);
    double degrees = fmax(observations->count - 1.0, 1);
    surface->constant = left.mean;
    surface->noise_sd = sqrt(left.squares / degrees);
    set_taper(surface, changes.mean, changes.squares / degrees);
    split_variance(observations, &common);
    return common;
}

double surface_reliability(const struct common_surface *common, double count)
{
    double whole = common->player_variance + common->trial_variance / count;
    return whole > 0 ? common->player_variance / whole : 1;
}

struct surface surface_fit(const struct observations *observations,
                           const struct common_surface *common, bool cautious)
{
    struct surface surface = common->surface;
    surface.count = observations->count;
    if (!surface.count)
        return surface;
    const struct surface flat = {0};
    struct spread changes = spread_around(observations, &flat);
    double offset = spread_around(observations, &surface).mean;
    double doubt = cautious ? (1 - surface_reliability(common, surface.count)) * offset : 0;

    struct scatter scatter = {.terms = observations->dimension_count * ORDER_MOST};
    scatter_add(&scatter, observations, &surface);
    add_stepwise_terms(&scatter, &surface);
    struct spread left = spread_around(observations, &surface);
    surface.constant += left.mean - doubt;
    surface.noise_sd = sqrt((left.squares + BORROWED_DEGREES * common->trial_variance) /
                            (scatter.degrees + BORROWED_DEGREES));
    set_taper(&surface, changes.mean - doubt,
              (changes.squares + BORROWED_DEGREES * common->change_variance) /
                  (surface.count - 1 + BORROWED_DEGREES));
    return surface;
}
