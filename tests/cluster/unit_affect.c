#include "tests/support/unit.h"

#include "model/base/random.h"
#include "model/estimate/reaction.h"

static struct point levels_of(double heart, double skin, double smile, double frown)
{
    return (struct point){0, {heart, skin, smile, frown}};
}

static const struct calibration plain_scale = {{{60, 100}, {2, 6}, {0, 1}, {0, 1}}};

static struct point felt(double heart, double skin, double smile, double frown)
{
    struct point levels = levels_of(heart, skin, smile, frown);
    return affect_of(&plain_scale, &levels);
}

static void extremes_reach_the_ends_of_the_scale(void **state)
{
    (void)state;
    assert_near(felt(200, 60, 5, 0).value[AFFECT_AROUSAL], 1, 1e-6);
    assert_near(felt(200, 60, 5, 0).value[AFFECT_VALENCE], 1, 1e-6);
    assert_near(felt(30, 1, 0, 5).value[AFFECT_AROUSAL], -1, 1e-6);
    assert_near(felt(30, 1, 0, 5).value[AFFECT_VALENCE], -1, 1e-6);
    assert_near(felt(80, 4, 0, 0).value[AFFECT_VALENCE], 0, 1e-6);
}

static void missing_channels_leave_what_can_be_known(void **state)
{
    (void)state;
    assert_true(felt(100, 4, NAN, NAN).value[AFFECT_VALENCE] > 0.2);
    assert_true(felt(60, 4, 1, NAN).value[AFFECT_VALENCE] < -0.2);
    assert_true(isnan(felt(NAN, 4, NAN, NAN).value[AFFECT_VALENCE]));
    assert_true(isnan(felt(NAN, NAN, 1, 0).value[AFFECT_AROUSAL]));
    for (int heart = 60; heart <= 100; heart++)
        assert_false(isnan(felt(heart, NAN, NAN, NAN).value[AFFECT_AROUSAL]));
}

static void ratings_set_the_scale_only_where_the_level_follows_them(void **state)
{
    (void)state;
    const struct rating ratings[] = {{{-0.5, NAN}, {90, 3, NAN, NAN}},
                                     {{0, NAN}, {80, 4, NAN, NAN}},
                                     {{1, NAN}, {70, 6, NAN, NAN}}};
    const struct calibration seen = {{{50, 120}, {3.9, 4.1}, {NAN, NAN}, {NAN, NAN}}};
    struct calibration fitted = calibration_fit(&seen, ratings, 3);
    assert_true(fitted.scale[LEVEL_SKIN].rated);
    assert_near(fitted.scale[LEVEL_SKIN].low, 2, 1e-9);
    assert_near(fitted.scale[LEVEL_SKIN].high, 6, 1e-9);
    assert_false(fitted.scale[LEVEL_HEART].rated);
    assert_near(fitted.scale[LEVEL_HEART].high, 120, 0);
    assert_true(isnan(fitted.scale[LEVEL_SMILE].low));

    fitted = calibration_fit(&seen, ratings, 2);
    assert_near(fitted.scale[LEVEL_SKIN].low, 3.6, 1e-9);
}

static void muscles_are_read_from_device_samples(void **state)
{
    (void)state;
    struct meter meter = {0};
    struct point levels = {0};
    for (int i = 0; i < 4096; i++) {
        double wave = sin(2 * M_PI * i / 8);
        struct sample sample = {i / 1024.0, {NAN, NAN, 2 * wave, wave}};
        meter_sample(&meter, &sample);
        if (i % 32 == 31)
            meter_update(&meter, &(struct body_update){.sample = {sample.time, {NAN, NAN}}},
                         &levels);
    }
    assert_near(levels.value[LEVEL_SMILE], M_SQRT2, 1e-3);
    assert_near(levels.value[LEVEL_FROWN], M_SQRT1_2, 1e-3);
}

#define SECONDS 30
static const struct reading_plan one_dimension = {REACTION_RULES_DEFAULT, 1};
static const struct moment alone = {-INFINITY, 10, INFINITY};

static enum outcome extract(const float *values, struct moment moment, struct reaction *reaction)
{
    struct point points[SECONDS];
    for (int i = 0; i < SECONDS; i++)
        points[i] = (struct point){i, {values[i]}};
    return reaction_extract(&one_dimension, &moment, NULL, points, SECONDS, reaction);
}

static void a_reaction_runs_from_trough_to_peak_within_its_window(void **state)
{
    (void)state;
    const float values[SECONDS] = {[7] = -0.9F, -0.1F, 0, 0, 0.2F, 0.5F, -0.3F, [18] = 0.6F, 0.9F};
    struct reaction reaction;
    assert_int_equal(extract(values, alone, &reaction), OUTCOME_KEPT);
    assert_near(reaction.prior[0], -0.1, 1e-6);
    assert_near(reaction.change[0], 0.7, 1e-6);
    assert_near(reaction.prior_offset_s[0], -2, 0);
    assert_near(reaction.peak_offset_s[0], 8, 0);

    assert_int_equal(extract(values, (struct moment){8.5, 10, 15}, &reaction), OUTCOME_KEPT);
    assert_near(reaction.change[0], 0.5, 1e-6);
    assert_int_equal(extract(values, (struct moment){0, 13, 16}, &reaction), OUTCOME_KEPT);
    assert_near(reaction.change[0], -0.8, 1e-6);
}

static void each_dropped_event_has_its_reason(void **state)
{
    (void)state;
    const float flat[SECONDS] = {0}, restless[SECONDS] = {[8] = 0.3F, -0.3F, 0.2F};
    const float holed[SECONDS] = {[11] = NAN, NAN, NAN, 0.5F};
    struct reaction reaction;
    assert_int_equal(extract(flat, alone, &reaction), OUTCOME_TOO_SMALL);
    assert_int_equal(extract(restless, alone, &reaction), OUTCOME_TOO_SMALL);
    assert_int_equal(extract(holed, alone, &reaction), OUTCOME_NO_SIGNAL);
    assert_int_equal(extract(flat, (struct moment){0, 10, 10.5}, &reaction), OUTCOME_CROWDED);
    assert_int_equal(extract(flat, (struct moment){10, 10, 20}, &reaction), OUTCOME_CROWDED);
    assert_int_equal(extract(flat, (struct moment){0, 40, 50}, &reaction), OUTCOME_OUTSIDE);
}

/* The printed Equation 1 fails this, since its threshold holds the mean level. */
static void the_threshold_does_not_depend_on_the_level_or_the_sign(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    int kept = 0;
    for (int round = 0; round < 300; round++) {
        float values[SECONDS], mirrored[SECONDS];
        for (int i = 0; i < SECONDS; i++) {
            values[i] = random_normal(&random) * (i < 10 ? 0.2 : 0.05);
            mirrored[i] = 0.7F - values[i];
        }
        struct reaction one, other;
        enum outcome outcome = extract(values, alone, &one);
        assert_int_equal(extract(mirrored, alone, &other), outcome);
        assert_near(one.change[0], -other.change[0], 1e-6);
        kept += outcome == OUTCOME_KEPT;
    }
    assert_in_range(kept, 100, 280);
}

static void a_lost_pulse_is_not_a_reaction(void **state)
{
    (void)state;
    struct point points[SECONDS];
    for (int i = 0; i < SECONDS; i++)
        points[i] = (struct point){i, {i < 12 ? 100 : NAN, 2, NAN, NAN, NAN, NAN}};
    struct reaction reaction;
    assert_int_equal(
        reaction_extract(&one_dimension, &alone, &plain_scale, points, SECONDS, &reaction),
        OUTCOME_TOO_SMALL);
}

/* The level falls all the while, from an earlier response. */
static float skin_reaction(double onset, double reported, struct moment moment)
{
    struct point points[SECONDS];
    for (int i = 0; i < SECONDS; i++)
        points[i] = (struct point){i, {NAN, 5.5F - 0.2F * i, NAN, NAN, NAN, NAN}};
    points[(int)reported].value[LEVEL_RESPONSE_US] = 0.5F;
    points[(int)reported].value[LEVEL_RESPONSE_AGE_S] = reported - onset;
    struct reaction reaction;
    enum outcome outcome =
        reaction_extract(&one_dimension, &moment, &plain_scale, points, SECONDS, &reaction);
    assert_true(outcome == OUTCOME_KEPT || outcome == OUTCOME_TOO_SMALL);
    return reaction.change[0];
}

static void the_skin_adds_only_responses_that_the_event_caused(void **state)
{
    (void)state;
    double expected = felt(NAN, 4.2, NAN, NAN).value[0] - felt(NAN, 3.7, NAN, NAN).value[0];
    assert_true(expected > 0.1);
    assert_near(skin_reaction(12, 14, alone), expected, 1e-5);
    assert_near(skin_reaction(12, 14, (struct moment){0, 10, 13}), expected, 1e-5);
    assert_near(skin_reaction(9, 12, alone), 0, 0);
    assert_near(skin_reaction(15, 17, alone), 0, 0);
    assert_near(skin_reaction(13, 15, (struct moment){0, 10, 12}), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_reach_the_ends_of_the_scale),
        cmocka_unit_test(missing_channels_leave_what_can_be_known),
        cmocka_unit_test(ratings_set_the_scale_only_where_the_level_follows_them),
        cmocka_unit_test(muscles_are_read_from_device_samples),
        cmocka_unit_test(a_reaction_runs_from_trough_to_peak_within_its_window),
        cmocka_unit_test(each_dropped_event_has_its_reason),
        cmocka_unit_test(the_threshold_does_not_depend_on_the_level_or_the_sign),
        cmocka_unit_test(the_skin_adds_only_responses_that_the_event_caused),
        cmocka_unit_test(a_lost_pulse_is_not_a_reaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
