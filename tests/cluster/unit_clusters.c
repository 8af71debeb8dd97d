#include "tests/support/unit.h"

#include <stdlib.h>

#include "model/analysis/cluster/bootstrap.h"
#include "model/base/memory.h"
#include "model/estimate/forecast.h"
#include "model/estimate/tracker.h"

#define SAMPLE_MOST 400

struct sample_set {
    struct reaction reactions[SAMPLE_MOST];
    const struct reaction *items[SAMPLE_MOST];
    struct observations seen;
};

static const double origin[DIMENSIONS_MOST];

/* change = 0.1 - 0.5 x + 0.4 y^3 */
static void draw_cubic(struct sample_set *set, size_t count, double noise)
{
    struct random random = random_seeded(3, 0);
    for (size_t i = 0; i < count; i++) {
        double x = random_between(&random, -1, 1), y = random_between(&random, -1, 1);
        set->reactions[i] = (struct reaction){
            .prior = {x, y},
            .change = {0.1 - 0.5 * x + 0.4 * y * y * y + noise * random_normal(&random)}};
        set->items[i] = &set->reactions[i];
    }
    set->seen = (struct observations){set->items, count, 0, 2, origin};
}

static void stepwise_finds_the_planted_terms_and_no_others(void **state)
{
    (void)state;
    static struct sample_set set;
    draw_cubic(&set, SAMPLE_MOST, 0.05);
    struct surface surface = surface_fit_common(&set.seen).surface;
    const double planted[2][ORDER_MOST] = {{-0.5, 0, 0}, {0, 0, 0.4}};
    for (int d = 0; d < 2; d++)
        for (int order = 0; order < ORDER_MOST; order++)
            assert_near(surface.coefficient[d][order], planted[d][order],
                        planted[d][order] ? 0.02 : 0);
    assert_near(surface.constant, 0.1, 0.01);
    assert_near(surface.noise_sd, 0.05, 0.005);

    double sd = sqrt(0.25 / 3 + 0.16 / 7 + 0.0025);
    assert_near(surface_at(&surface, origin, (float[]){-9, 9}, 2), 0.1 + 2 * sd, 0.06);
    assert_near(surface_at(&surface, origin, (float[]){9, -9}, 2), 0.1 - 2 * sd, 0.06);
}

static void sparse_events_get_simpler_fits(void **state)
{
    (void)state;
    static struct sample_set set;
    for (size_t count = 1; count < 15; count++) {
        draw_cubic(&set, count, 0);
        struct surface surface = surface_fit(&set.seen, &(struct common_surface){0}, false);
        for (int d = 0; d < 2; d++)
            for (size_t order = count / 5; order < ORDER_MOST; order++)
                assert_near(surface.coefficient[d][order], 0, 0);
        assert_true(isfinite(surface.constant));
    }
}

static void a_difference_between_players_is_not_taken_for_a_slope(void **state)
{
    (void)state;
    static struct sample_set set;
    struct random random = random_seeded(4, 0);
    draw_cubic(&set, SAMPLE_MOST, 0);
    for (unsigned i = 0; i < SAMPLE_MOST; i++) {
        double side = i < SAMPLE_MOST / 2 ? -0.3 : 0.3;
        set.reactions[i] = (struct reaction){.player = i / 10,
                                             .prior = {side + 0.1 * random_normal(&random)},
                                             .change = {side + 0.1 * random_normal(&random)}};
    }
    struct common_surface common = surface_fit_common(&set.seen);
    assert_near(common.surface.coefficient[0][0], 0, 0);
    assert_near(common.trial_variance, 0.01, 0.002);
    assert_near(common.player_variance, 0.09, 0.01);
}

static struct profile profile_of(const double *values)
{
    struct profile profile;
    for (size_t p = 0; p < PROBE_COUNT; p++) {
        profile.grown[p] = exp(values[p]);
        profile.shrunk[p] = exp(-values[p]);
    }
    return profile;
}

static void distance_is_symmetric_and_zero_for_equal_surfaces(void **state)
{
    (void)state;
    struct random random = random_seeded(5, 0);
    for (int round = 0; round < 100; round++) {
        double a[PROBE_COUNT], b[PROBE_COUNT], expected = 0;
        for (size_t p = 0; p < PROBE_COUNT; p++) {
            a[p] = random_between(&random, -2, 2);
            b[p] = random_between(&random, -2, 2);
            expected += expm1(fabs(a[p] - b[p])) / PROBE_COUNT;
        }
        struct profile one = profile_of(a), other = profile_of(b);
        assert_near(profile_distance(&one, &other), expected, 1e-5 * expected);
        assert_near(profile_distance(&one, &other), profile_distance(&other, &one), 0);
        assert_near(profile_distance(&one, &one), 0, 0);
    }
}

static void membership_follows_equations_9_and_10(void **state)
{
    (void)state;
    const struct clusters clusters = {.count = 3, .players = {5, 3, 2}};
    double shares[3];
    assert_int_equal(membership_of(&clusters, (double[]){2, 1, 4}, 1, shares), 1);
    assert_near(shares[0], 2.0 / 7, 1e-12);
    assert_near(shares[1], 4.0 / 7, 1e-12);
    membership_of(&clusters, (double[]){2, 1, 4}, 4, shares);
    assert_near(shares[1], 256.0 / 273, 1e-12);
    membership_of(&clusters, (double[]){1, 2, 0}, 4, shares);
    assert_near(shares[2], 1, 0);
    membership_of(&clusters, (double[]){0, 2, 0}, 4, shares);
    assert_near(shares[0], 0.5, 0);
    membership_of(&clusters, (double[]){NAN, NAN, NAN}, 4, shares);
    assert_near(shares[1], 0.3, 1e-12);
}

/* One event, "hit", that raises arousal by 0.4 in cluster 0 and lowers it as much in cluster 1. */
static struct clusters *opposite_kinds(int dimensions)
{
    struct clusters *clusters = allocate(1, sizeof *clusters);
    *clusters = (struct clusters){.plan = {REACTION_RULES_DEFAULT, dimensions, {0, 1}},
                                  .all_events_cut = true,
                                  .exponent = 4,
                                  .count = 2,
                                  .players = {3, 1}};
    assert_true(clusters_name_events(clusters, (const char *[]){"hit"}, 1));
    for (size_t c = 0; c < 2; c++) {
        clusters->models[c] = allocate(dimensions, sizeof(struct surface));
        *clusters->models[c] =
            (struct surface){c ? -0.4 : 0.4, .low = -1, .high = 1, .noise_sd = 0.2};
    }
    return clusters;
}

static void probabilities_are_those_of_the_mixture(void **state)
{
    (void)state;
    struct clusters *clusters = opposite_kinds(2);
    const double membership[] = {0.75, 0.25}, within_one_sd = 0.682689, beyond_3_sd = 0.00135;
    const float prior[] = {0, 0.9F};
    double chances[STATE_LEVELS * STATE_LEVELS], total = 0;
    forecast_probabilities(clusters, membership, 0, prior, chances);
    for (size_t i = 0; i < COUNT_OF(chances); i++)
        total += chances[i];
    assert_near(total, 1, 1e-12);
    assert_near(chances[3 * STATE_LEVELS + 4], 0.75 * within_one_sd + 0.25 * beyond_3_sd, 1e-5);
    struct forecast forecast = forecast_event(clusters, membership, 0, prior);
    assert_near(forecast.change[0], 0.2, 1e-12);
    assert_near(forecast.sd[0], 0.4, 1e-12);
    clusters_free(clusters);
}

/* The worked example for pvclust's fit, from its formulas. */
static void support_matches_a_worked_example(void **state)
{
    (void)state;
    struct scales scales = bootstrap_scales(1000);
    struct support support = {{580, 610, 630, 660, 680, 700, 710, 730, 750, 760}};
    bootstrap_fit(&scales, 1000, &support);
    assert_near(support.au, 0.8456, 2e-4);
    assert_near(support.bp, 0.6989, 2e-4);
}

static void trees_are_whole_whatever_the_ties(void **state)
{
    (void)state;
    struct random random = random_seeded(6, 0);
    for (int round = 0; round < 600; round++) {
        size_t n = 1 + random_below(&random, 20), leaves[20], labels[20], seen = 0, most = 0;
        float matrix[20 * 20] = {0};
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < i; j++)
                matrix[i * n + j] = matrix[j * n + i] = 0.1F * random_below(&random, 1 + round % 5);
        struct merge *merges = tree_build(matrix, n, round % LINKAGE_COUNT);
        assert_int_equal(tree_leaves(merges, n, 2 * n - 2, leaves), n);
        tree_cut(merges, n, (n + 1) / 2, labels);
        for (size_t i = 0; i < n; i++) {
            seen |= (size_t)1 << leaves[i];
            most = labels[i] > most ? labels[i] : most;
            assert_true(i + 2 >= n || merges[i].height <= merges[i + 1].height);
        }
        assert_int_equal(seen, ((size_t)1 << n) - 1);
        assert_int_equal(most + 1, (n + 1) / 2);
        free(merges);
    }
}

/* Every 20 s a hit, after which the heart slows for a while. Returns the reactions read. */
static size_t play_hits(struct tracker *tracker, int from_s, int to_s, double fall_bpm)
{
    size_t reactions = 0;
    for (int i = from_s * POINT_RATE_HZ; i < to_s * POINT_RATE_HZ; i++) {
        double time = (double)i / POINT_RATE_HZ, phase = fmod(time, 20);
        double heart = phase > 11 && phase < 16 ? 90 - fall_bpm : 90;
        tracker_levels(tracker, &(struct point){time, {heart, NAN, NAN, NAN, NAN, NAN}});
        if (phase == 13)
            tracker_event(tracker, time - 3, "hit");
        while (tracker_next_reaction(tracker, time))
            reactions++;
    }
    return reactions;
}

static void a_tracker_places_its_player_and_rereads_on_a_wider_scale(void **state)
{
    (void)state;
    struct clusters *clusters = opposite_kinds(1), *reloaded = opposite_kinds(1);
    struct tracker tracker;
    tracker_start(&tracker);
    assert_true(tracker_use(&tracker, clusters));
    assert_near(tracker.membership[0], 0.75, 1e-12);
    assert_int_equal(play_hits(&tracker, 0, 60, 10), 3);
    assert_int_equal(tracker.cluster, 1);
    double first = tracker_episode(&tracker, 0)->reaction.change[0];

    assert_int_equal(play_hits(&tracker, 60, 80, 55), 1);
    assert_true(fabsf(tracker_episode(&tracker, 0)->reaction.change[0]) < 0.5 * fabs(first));

    assert_true(tracker_use(&tracker, reloaded));
    assert_int_equal(tracker.reactions, 4);
    play_hits(&tracker, 80, 20 * 2 * TRACKER_EPISODES_MOST, 55);
    assert_int_equal(tracker.reactions, TRACKER_EPISODES_MOST);
    assert_int_equal(tracker.cluster, 1);
    tracker_release(&tracker);
}

static void a_flood_of_events_is_counted_and_not_kept(void **state)
{
    (void)state;
    struct clusters *clusters = opposite_kinds(1);
    struct tracker tracker;
    tracker_start(&tracker);
    assert_true(tracker_use(&tracker, clusters));
    play_hits(&tracker, 0, 10, 1);
    for (int i = 0; i < 1000; i++)
        tracker_event(&tracker, 5 + (i * 37 % 1000) * 1e-3, i % 2 ? "hit" : "step");
    assert_null(tracker_next_reaction(&tracker, 100));
    size_t counted = 0;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        counted += tracker.outcomes[outcome];
    assert_int_equal(counted, 1000);
    assert_int_equal(tracker.outcomes[OUTCOME_RARE], 500);
    tracker_release(&tracker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stepwise_finds_the_planted_terms_and_no_others),
        cmocka_unit_test(sparse_events_get_simpler_fits),
        cmocka_unit_test(a_difference_between_players_is_not_taken_for_a_slope),
        cmocka_unit_test(distance_is_symmetric_and_zero_for_equal_surfaces),
        cmocka_unit_test(membership_follows_equations_9_and_10),
        cmocka_unit_test(probabilities_are_those_of_the_mixture),
        cmocka_unit_test(support_matches_a_worked_example),
        cmocka_unit_test(trees_are_whole_whatever_the_ties),
        cmocka_unit_test(a_tracker_places_its_player_and_rereads_on_a_wider_scale),
        cmocka_unit_test(a_flood_of_events_is_counted_and_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
