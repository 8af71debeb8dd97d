#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/random.h"
#include "model/control/controller.h"
#include "proto/files/model_file.h"
#include "tests/support/unit.h"

#define STEP_S (1.0 / 32)

static const struct bounds open_bounds = {
    AXIS_COUNT, {0, 0, 0}, {1, 1, 1}, {0.5, 0.5, 0.5}, {0.05, 0.05, 0.05}};
static const struct response paper_fun = {
    .body_part = 0.3, .count = AXIS_COUNT, .slope = {-1.01, 3.35, -3.99}};

static struct tuning paper_tuning(void)
{
    struct tuning tuning = default_tuning;
    tuning.response_s = 2;
    tuning.dead_band = 0.0005;
    return tuning;
}

static void settle(struct objective *objectives, size_t count, const struct tuning *tuning,
                   const struct bounds *bounds, double unit[AXIS_COUNT])
{
    for (size_t i = 0; i < count; i++)
        objectives[i].strength = 1;
    memcpy(unit, bounds->home, AXIS_COUNT * sizeof *unit);
    for (int step = 0; step < 32 * 600; step++)
        controller_step(objectives, count, tuning, bounds, STEP_S, unit);
}

static void a_set_point_is_reached_by_the_shortest_way(void **state)
{
    (void)state;
    struct tuning tuning = paper_tuning();
    tuning.dead_band = tuning.home_pull = 0;
    double unit[AXIS_COUNT], squares = 1.01 * 1.01 + 3.35 * 3.35 + 3.99 * 3.99;
    settle(&(struct objective){&paper_fun, AIM_HOLD, 1, 1}, 1, &tuning, &open_bounds, unit);
    double error = 1 - response_sum(&paper_fun, open_bounds.home);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        assert_near(unit[axis], 0.5 + error * paper_fun.slope[axis] / squares, 1e-5);
}

static void other_axes_make_up_for_one_at_its_limit(void **state)
{
    (void)state;
    const struct tuning usual = paper_tuning();
    struct bounds bounds = open_bounds;
    bounds.max[AXIS_HEIGHT] = 0.55;
    double unit[AXIS_COUNT];
    settle(&(struct objective){&paper_fun, AIM_HOLD, 1, 1}, 1, &usual, &bounds, unit);
    assert_true(unit[AXIS_HEIGHT] == 0.55);
    assert_near(response_sum(&paper_fun, unit), 1, 0.1);
}

static void a_saturated_model_still_steers(void **state)
{
    (void)state;
    const struct tuning usual = paper_tuning();
    struct response saturated = paper_fun;
    saturated.body_part = -60;
    double unit[AXIS_COUNT];
    settle(&(struct objective){&saturated, AIM_HOLD, 0, 1}, 1, &usual, &open_bounds, unit);
    assert_true(unit[AXIS_DISTANCE] == 0 && unit[AXIS_HEIGHT] == 1 && unit[AXIS_COHERENCE] == 0);
}

static void conflicting_goals_meet_by_their_weights(void **state)
{
    (void)state;
    const struct response height = {.count = AXIS_COUNT, .slope = {0, 2, 0}};
    struct objective goals[] = {{&height, AIM_HOLD, 0.4, 0.75}, {&height, AIM_HOLD, 2, 0.25}};
    struct tuning tuning = paper_tuning();
    tuning.dead_band = tuning.home_pull = 0;
    double unit[AXIS_COUNT];
    settle(goals, 2, &tuning, &open_bounds, unit);
    assert_near(unit[AXIS_HEIGHT], 0.75 * 0.2 + 0.25 * 1, 1e-5);
}

static void errors_within_the_dead_band_move_nothing(void **state)
{
    (void)state;
    struct tuning tuning = paper_tuning();
    tuning.dead_band = 0.05;
    double unit[AXIS_COUNT], near = response_sum(&paper_fun, open_bounds.home) + 0.3;
    settle(&(struct objective){&paper_fun, AIM_HOLD, near, 1}, 1, &tuning, &open_bounds, unit);
    assert_memory_equal(unit, open_bounds.home, sizeof unit);
}

static void products_make_the_best_camera_personal(void **state)
{
    (void)state;
    const struct tuning usual = paper_tuning();
    struct perceptron *model = perceptron_create("fun");
    perceptron_add_input(model, "hr_mean", AXIS_HEIGHT, 4);
    for (int excited = 0; excited <= 1; excited++) {
        struct response response = perceptron_respond_to(model, (double[]){0.1 + 0.8 * excited});
        double unit[AXIS_COUNT];
        settle(&(struct objective){&response, AIM_MAX, 0, 1}, 1, &usual, &open_bounds, unit);
        assert_true(unit[AXIS_HEIGHT] == excited && unit[AXIS_DISTANCE] == 0.5);
    }
    perceptron_destroy(model);
}

static double wild(struct random *random)
{
    return random_normal(random) * pow(10, random_between(random, -12, 40));
}

static void limits_and_speed_hold_for_any_response(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int round = 0; round < 2000; round++) {
        struct tuning tuning = {.response_s = random_between(&random, 0.25, 10),
                                .speed = random_uniform(&random),
                                .home_pull = random_between(&random, 0, 4),
                                .patience = random_between(&random, 0, 10)};
        struct bounds bounds = {AXIS_COUNT};
        double unit[AXIS_COUNT], before[AXIS_COUNT];
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            bounds.speed[axis] = axis ? tuning.speed : random_uniform(&random);
            bounds.min[axis] = random_uniform(&random);
            bounds.max[axis] = fmax(bounds.min[axis], random_uniform(&random));
            unit[axis] = bounds.home[axis] = (bounds.min[axis] + bounds.max[axis]) / 2;
        }
        for (int step = 0; step < 30; step++) {
            struct response response = {.body_part = wild(&random), .count = AXIS_COUNT};
            for (int axis = 0; axis < AXIS_COUNT; axis++)
                response.slope[axis] = wild(&random);
            struct objective objective = {&response, (enum aim)(step % 3), wild(&random), 1,
                                          .reach = fabs(wild(&random))};
            memcpy(before, unit, sizeof unit);
            controller_step(&objective, 1, &tuning, &bounds, STEP_S, unit);
            for (int axis = 0; axis < AXIS_COUNT; axis++) {
                assert_true(unit[axis] >= bounds.min[axis] && unit[axis] <= bounds.max[axis]);
                assert_near(unit[axis], before[axis], bounds.speed[axis] * STEP_S + 1e-15);
            }
        }
    }
}

static void goals_have_one_spelling(void **state)
{
    (void)state;
    static const char *const states[] = {"fun", "anxiety"};
    static const char *const cases[][2] = {
        {"fun\u00a0hold\u00a0 0.7", "fun hold 0.7"},
        {" FUN  Hold 70% ;anxiety minimise weight .5,", "fun hold 0.7, anxiety min weight 0.5"},
        {"fun max 2", "fun max weight 2"},
        {"None ", "none"},
        {"fun hold 0,7"},
        {"fun hold 1"},
        {"fun hold nan"},
        {"fun"},
        {"joy max"},
        {"fun max, fun min"},
        {"fun max weight 0"},
        {"fun max anxiety min"},
        {""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct goals goals;
        struct problem problem;
        char text[GOAL_TEXT_SIZE];
        assert_int_equal(goals_parse(cases[i][0], states, 2, &goals, &problem),
                         cases[i][1] ? 0 : -1);
        if (!cases[i][1])
            continue;
        goals_format(&goals, text);
        assert_string_equal(text, cases[i][1]);
    }
}

static void a_model_survives_its_file_exactly(void **state)
{
    (void)state;
    struct perceptron *model = perceptron_create("fun");
    struct input *input = perceptron_add_input(model, "sc_min", AXIS_HEIGHT, 1.0 / 3);
    input->relation = RELATION_RATIO;
    input->baseline_feature = name_find("sc_mean", feature_names, FEATURE_COUNT);
    input->low = input->seen_low = 0.1 + 0.2;
    input->high = input->seen_high = M_PI;
    perceptron_set_spread(model, (double[]){3, 1, 2}, 3);
    json_t *written = model_to_json(model, NULL);
    char *text = json_dumps(written, 0);
    struct problem problem;
    json_t *read = model_text_read("fun.json", text, strlen(text), MODEL_LIVE, &problem);
    struct perceptron *again = model_from_json(read, MODEL_LIVE, &problem);
    const struct input *copy = again->inputs;
    assert_true(copy->weight == 1.0 / 3 && copy->low == 0.1 + 0.2 && copy->seen_high == M_PI);
    assert_true(copy->axis == AXIS_HEIGHT && copy->relation == RELATION_RATIO);
    assert_string_equal(feature_names[copy->baseline_feature], "sc_mean");
    assert_near(perceptron_set_point(again, 0.75), 2.5, 1e-12);
    perceptron_destroy(model);
    perceptron_destroy(again);
    json_decref(written);
    json_decref(read);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_point_is_reached_by_the_shortest_way),
        cmocka_unit_test(other_axes_make_up_for_one_at_its_limit),
        cmocka_unit_test(a_saturated_model_still_steers),
        cmocka_unit_test(conflicting_goals_meet_by_their_weights),
        cmocka_unit_test(errors_within_the_dead_band_move_nothing),
        cmocka_unit_test(products_make_the_best_camera_personal),
        cmocka_unit_test(limits_and_speed_hold_for_any_response),
        cmocka_unit_test(goals_have_one_spelling),
        cmocka_unit_test(a_model_survives_its_file_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
