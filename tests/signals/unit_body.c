#include <malloc.h>
#include <string.h>

#include "model/features/body.h"
#include "tests/support/unit.h"

#define CYCLE_S 60

/* A simulated player whose signals repeat exactly each cycle. */
struct run {
    struct body *body;
    int64_t index;
    double bpm, skin_us, pulse_height;
    int baselines;
};

static struct run run_start(void)
{
    return (struct run){body_create(), .bpm = 72, .skin_us = 5, .pulse_height = 300};
}

static void count_baselines(void *context, const struct body_update *update)
{
    ((struct run *)context)->baselines += update->new_baseline;
}

static void play(struct run *run, int seconds)
{
    for (int i = 0; i < seconds * GRID_RATE_HZ; i++) {
        double turn =
            2 * M_PI * (double)(++run->index % (CYCLE_S * GRID_RATE_HZ)) / GRID_RATE_HZ / CYCLE_S;
        double phase = run->bpm * turn + 0.3 * sin(13 * turn) + 0.7 * sin(turn + 1);
        double bvp = 2000 + run->pulse_height * (sin(phase) + 0.3 * sin(2 * phase));
        double sc = run->skin_us * (1 + 0.02 * sin(3 * turn) + 0.01 * sin(turn + 2));
        struct sample sample = {(double)run->index / GRID_RATE_HZ, {bvp, sc, NAN, NAN}};
        body_push(run->body, &sample, count_baselines, run);
    }
}

static double baseline_value(const struct run *run, int feature)
{
    assert_non_null(body_baseline(run->body));
    return body_baseline(run->body)->features.value[feature];
}

static void a_part_filled_window_and_a_baseline_are_ready_after_21_s(void **state)
{
    (void)state;
    struct run run = run_start();
    struct feature_set features;
    assert_string_equal(feature_names[FEATURE_HR_MEAN], "hr_mean");
    assert_string_equal(feature_names[FEATURE_SC_MEAN], "sc_mean");
    play(&run, 3);
    body_features(run.body, 90, &features);
    for (int i = 0; i < WINDOW_FEATURE_COUNT; i++)
        assert_int_equal(features.gap[i], FEATURE_TOO_SHORT);
    assert_null(body_baseline(run.body));

    play(&run, 18);
    body_features(run.body, 90, &features);
    for (int i = 0; i < PAPER_FEATURE_COUNT; i++)
        assert_true(features.gap[i] == FEATURE_PRESENT && isfinite(baseline_value(&run, i)));
    assert_near(features.filled_s, 21, 0.04);
    assert_true(body_baseline(run.body)->provisional);
    assert_near(baseline_value(&run, FEATURE_HR_MEAN), 72, 1);
    play(&run, 100);
    assert_int_equal(run.baselines, 1);
    body_destroy(run.body);
}

static void each_channel_joins_the_baseline_once_it_has_been_good(void **state)
{
    (void)state;
    struct run run = run_start();
    run.skin_us = run.pulse_height = 0;
    play(&run, 100);
    assert_null(body_baseline(run.body));
    run.pulse_height = 300;
    play(&run, 28);
    double bpm = baseline_value(&run, FEATURE_HR_MEAN);
    assert_near(bpm, 72, 1);
    assert_true(body_baseline(run.body)->start_time > 100);
    assert_true(isnan(baseline_value(&run, FEATURE_SC_MEAN)));
    run.skin_us = 8;
    play(&run, 26);
    assert_near(baseline_value(&run, FEATURE_SC_MEAN), 8, 0.2);
    assert_true(baseline_value(&run, FEATURE_HR_MEAN) == bpm);
    body_destroy(run.body);
}

static void moved_electrodes_start_the_skin_afresh(void **state)
{
    (void)state;
    struct run run = run_start();
    struct feature_set features;
    play(&run, 60);
    run.skin_us = 2.5;
    play(&run, 12);
    assert_true(isnan(baseline_value(&run, FEATURE_SC_MEAN)));
    play(&run, 24);
    body_features(run.body, 90, &features);
    assert_near(features.value[FEATURE_SC_MEAN], 2.5, 0.1);
    assert_near(baseline_value(&run, FEATURE_SC_MEAN), 2.5, 0.1);
    body_destroy(run.body);
}

static void a_rest_replaces_the_baseline_unless_its_signal_was_poor(void **state)
{
    (void)state;
    struct run run = run_start();
    struct problem problem;
    assert_int_equal(body_rest(run.body, 60, &problem), -1);
    play(&run, 60);
    run.bpm = 62;
    play(&run, 70);
    assert_int_equal(body_rest(run.body, NAN, &problem), -1);
    assert_int_equal(body_rest(run.body, 60, &problem), 0);
    struct baseline rest = *body_baseline(run.body);
    assert_false(rest.provisional);
    assert_true(rest.start_time == 70 && rest.end_time == 130 && rest.features.good_share == 1);
    assert_near(baseline_value(&run, FEATURE_HR_MEAN), 62, 0.2);

    run.skin_us = 0;
    play(&run, 40);
    assert_int_equal(body_rest(run.body, 60, &problem), -1);
    assert_non_null(strstr(problem.text, "skin conductance"));
    assert_true(body_baseline(run.body)->end_time == rest.end_time);

    run.skin_us = 5;
    play(&run, 300);
    assert_int_equal(body_rest(run.body, 300, &problem), 0);
    assert_near(body_baseline(run.body)->features.filled_s, WINDOW_DEFAULT_S, 0);
    body_destroy(run.body);
}

static void a_restored_baseline_stands(void **state)
{
    (void)state;
    struct run earlier = run_start(), later = run_start();
    play(&earlier, 30);
    body_set_baseline(later.body, body_baseline(earlier.body));
    later.bpm = 90;
    play(&later, 60);
    assert_int_equal(later.baselines, 1); /* the restored one, so that it is stored */
    assert_near(baseline_value(&later, FEATURE_HR_MEAN), 72, 1);
    body_destroy(earlier.body);
    body_destroy(later.body);
}

static void a_day_changes_neither_features_nor_memory(void **state)
{
    (void)state;
    struct run run = run_start();
    struct feature_set early, late;
    size_t allocated = mallinfo2().uordblks;
    play(&run, 3 * CYCLE_S);
    body_features(run.body, 90, &early);
    play(&run, 24 * 3600);
    body_features(run.body, 90, &late);
    assert_int_equal(mallinfo2().uordblks, allocated);
    for (int i = 0; i < PAPER_FEATURE_COUNT; i++) {
        /* A window holds some heart rates twice, and rounding decides which is the extreme. */
        if (strncmp(feature_names[i], "hr_t_m", 6) == 0 ||
            strcmp(feature_names[i], "hr_t_diff") == 0)
            assert_near(remainder(late.value[i] - early.value[i], CYCLE_S), 0, 0);
        else
            assert_near(late.value[i], early.value[i], 1e-7 * fabs(early.value[i]) + 1e-9);
    }
    body_destroy(run.body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_filled_window_and_a_baseline_are_ready_after_21_s),
        cmocka_unit_test(each_channel_joins_the_baseline_once_it_has_been_good),
        cmocka_unit_test(moved_electrodes_start_the_skin_afresh),
        cmocka_unit_test(a_rest_replaces_the_baseline_unless_its_signal_was_poor),
        cmocka_unit_test(a_restored_baseline_stands),
        cmocka_unit_test(a_day_changes_neither_features_nor_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
