#include <stdlib.h>
#include <string.h>

#include "daemon/lib/config/steering.h"
#include "daemon/lib/os/build_facts.h"
#include "model/base/memory.h"
#include "model/engine/adjust.h"
#include "model/sim/player.h"
#include "proto/change/change.h"
#include "proto/files/model_file.h"
#include "tests/support/unit.h"

struct station {
    struct engine *engine;
    struct player *player;
    const struct update *now;
};

static int try_change(struct station *station, const char *kind, const char *text)
{
    struct problem problem;
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    int result = change_apply(station->engine, kind, value, &problem);
    json_decref(value);
    return result;
}

#define change(station, kind, text) assert_int_equal(try_change(station, kind, text), 0)

static void take_change(struct station *station, const char *kind, json_t *value)
{
    struct problem problem;
    assert_int_equal(change_apply(station->engine, kind, value, &problem), 0);
    json_decref(value);
}

static void play(struct station *station, int seconds)
{
    for (int i = 0; i < seconds * GRID_RATE_HZ; i++) {
        struct sample sample;
        player_next(station->player, &sample);
        engine_push(station->engine, &sample, NULL, NULL);
    }
}

static double height(const struct station *station)
{
    return station->now->camera.value[AXIS_HEIGHT];
}

/* The default set-up, 40 s in. */
static int start(void **state)
{
    struct station *station = *state = allocate(1, sizeof *station);
    struct player_settings settings = player_settings_for(1);
    struct problem problem;
    station->player = player_create(&settings);
    station->engine = engine_create();
    station->now = engine_latest(station->engine);
    take_change(station, "models",
                steering_models("default", "", &engine_setup(station->engine)->controls,
                                &(const char *){0}, &problem));
    change(station, "goal", "\"fun hold 0.7\"");
    assert_int_equal(station->now->state, CAMERA_WARMING);
    play(station, 40);
    assert_int_equal(station->now->state, CAMERA_ADAPTING);
    return 0;
}

static int stop(void **state)
{
    struct station *station = *state;
    engine_destroy(station->engine);
    player_destroy(station->player);
    free(station);
    return 0;
}

static double estimate_at(struct station *station, size_t model, int axis, double unit)
{
    take_change(station, "fixed",
                json_pack("{sf}", axis_names[axis], axis_value(&paper_ranges[axis], unit)));
    return station->now->estimates[model].value;
}

static void check_gradients(struct station *station)
{
    const double at = 0.37, step = 1e-5;
    for (size_t model = 0; model < station->now->estimate_count; model++)
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            double rise = estimate_at(station, model, axis, at + step) -
                          estimate_at(station, model, axis, at - step);
            estimate_at(station, model, axis, at);
            assert_true(rise != 0);
            assert_near(station->now->estimates[model].gradient[axis], rise / (2 * step), 1e-8);
        }
}

static void gradients_match_finite_differences(void **state)
{
    struct station *station = *state;
    assert_int_equal(station->now->estimate_count, 8);
    check_gradients(station);

    struct perceptron *products = perceptron_create("fun");
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        perceptron_add_input(products, "hr_mean", axis, 2.0 - 3 * axis)->high = 100;
        perceptron_add_input(products, NULL, axis, 0.4);
    }
    take_change(station, "models", json_pack("[o]", model_to_json(products, NULL)));
    perceptron_destroy(products);
    check_gradients(station);
}

static void hold_outranks_a_track_which_then_goes_on(void **state)
{
    struct station *station = *state;
    change(station, "track", "[[0, 3, 6, 0.1], [10, 3, 11, 0.1], [20, 3, 99, 0.1]]");
    play(station, 4);
    assert_int_equal(station->now->state, CAMERA_FIXED);
    assert_near(height(station), 8, 0.05);
    change(station, "hold", "true");
    double held = height(station);
    play(station, 5);
    assert_true(station->now->state == CAMERA_HOLDING && height(station) == held);
    change(station, "hold", "false");
    play(station, 30);
    assert_true(height(station) == 15);
    change(station, "fixed", "null");
    assert_int_equal(station->now->state, CAMERA_FIXED);
    change(station, "track", "null");
    assert_true(station->now->state == CAMERA_ADAPTING && height(station) == 15);
    play(station, 1);
    assert_near(height(station), 15 - 0.45 / 2, 0.45 / 2 + 1e-9);
}

static void without_a_goal_the_camera_goes_home(void **state)
{
    struct station *station = *state;
    change(station, "ranges", "{\"height\": {\"home\": 7.1}}");
    change(station, "goal", "\"none\"");
    play(station, 60);
    assert_true(station->now->state == CAMERA_FIXED && height(station) == 7.1);
}

static void a_designers_limit_outlasts_a_games_range(void **state)
{
    struct station *station = *state;
    const struct axis_range *range =
        &engine_setup(station->engine)->controls.items[AXIS_HEIGHT].range;
    change(station, "ranges", "{\"height\": {\"max\": 12}}");
    change(station, "ranges", "{\"height\": {\"low\": 2, \"high\": 30}}");
    assert_true(range->min == 2 && range->max == 12 && range->home == 7);
    assert_true(height(station) <= 12);
}

static void a_change_that_fails_alters_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"setup", "{\"tuning\": {\"dead_band\": 0.1}, \"goal\": \"joy max\"}"},
        {"setup", "{\"goal\": \"none\", \"ranges\": {\"height\": {\"min\": 20}}}"},
        {"models", "[]"},
        {"models", "[{\"version\": 1}]"},
        {"goal", "null"},
        {"goal", "7"},
        {"ranges", "{\"distance\": {\"max\": 5}, \"height\": {\"low\": 15}}"},
        {"ranges", "{\"coherence\": {\"high\": 2}}"},
        {"ranges", "{\"Height\": {\"max\": 7}}"},
        {"tuning", "{\"window\": 5}"},
        {"fixed", "{\"height\": \"7\"}"},
        {"track", "[[1, 3, 7, 0.1], [0, 3, 7, 0.1]]"},
        {"track", "[[0, 3, 7]]"},
        {"hold", "1"},
        {"rest", "{}"},
        {"baseline", "{\"features\": {\"hr_mean\": \"70\"}}"},
        {"zoom", "1"},
    };
    struct station *station = *state;
    json_t *before = engine_describe(station->engine);
    double height_before = height(station), estimate = station->now->estimates[0].value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(try_change(station, cases[i][0], cases[i][1]), -1);
        json_t *after = engine_describe(station->engine);
        assert_true(json_equal(before, after) && station->now->state == CAMERA_ADAPTING);
        assert_true(height(station) == height_before);
        assert_true(station->now->estimates[0].value == estimate);
        json_decref(after);
    }
    json_decref(before);
}

static void a_long_rest_becomes_a_baseline_that_can_be_carried_over(void **state)
{
    struct station *station = *state;
    change(station, "keep", "{\"seconds\": 200}");
    play(station, 200);
    change(station, "rest", "{\"seconds\": 200}");
    const struct baseline *baseline = body_baseline(engine_body(station->engine));
    assert_false(baseline->provisional);
    assert_near(baseline->features.filled_s, 200, 0.1);
    json_t *carried = baseline_to_json(baseline);
    double estimate = update_estimate(station->now, "fun")->value;
    change(station, "baseline", "{\"features\": {\"sc_mean\": 5}}");
    assert_string_equal(station->now->reason,
                        "fun needs hr_mean: the baseline has no usable hr_mean");
    take_change(station, "baseline", carried);
    assert_true(update_estimate(station->now, "fun")->value == estimate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(gradients_match_finite_differences, start, stop),
        cmocka_unit_test_setup_teardown(hold_outranks_a_track_which_then_goes_on, start, stop),
        cmocka_unit_test_setup_teardown(without_a_goal_the_camera_goes_home, start, stop),
        cmocka_unit_test_setup_teardown(a_designers_limit_outlasts_a_games_range, start, stop),
        cmocka_unit_test_setup_teardown(a_change_that_fails_alters_nothing, start, stop),
        cmocka_unit_test_setup_teardown(a_long_rest_becomes_a_baseline_that_can_be_carried_over,
                                        start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
