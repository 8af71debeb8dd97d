#include "tests/support/unit.h"

#include "model/base/memory.h"
#include "model/base/names.h"
#include "model/base/printable.h"
#include "model/base/random.h"

static void a_misspelt_name_gets_the_nearest(void **state)
{
    (void)state;
    const char *const names[] = {"port", "driver", "goal", "record"};
    struct problem problem;
    assert_int_equal(name_choose("key", "GOAL", names, COUNT_OF(names), &problem), 2);
    assert_int_equal(name_choose("key", "dirver", names, COUNT_OF(names), &problem), -1);
    assert_string_equal(problem.text, "unknown key 'dirver'; did you mean 'driver'?");
}

static void nothing_is_offered_for_a_name_that_is_near_none(void **state)
{
    (void)state;
    const char *const names[] = {"anxiety", "boredom", "fun", "auto"};
    assert_null(name_nearest("tension", names, COUNT_OF(names)));
    assert_null(name_nearest("fog", names, COUNT_OF(names)));
    assert_string_equal(name_nearest("axniety", names, COUNT_OF(names)), "anxiety");
    assert_string_equal(name_nearest("automatic", names, COUNT_OF(names)), "auto");
    struct problem problem;
    name_choose("state", "tension", names, 3, &problem);
    assert_string_equal(problem.text,
                        "unknown state 'tension'; expected 'anxiety', 'boredom' or 'fun'");
}

static void control_characters_are_blanked_and_other_text_is_kept(void **state)
{
    (void)state;
    char text[] = "a\033[2J\n\177|\302\233|\233|\342\202|é€ћ😀";
    assert_string_equal(make_printable(text), "a [2J  |  |?|?"
                                              "?|é€ћ😀");
}

static void normal_numbers_have_the_stated_moments(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    const int count = 200000;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double value = random_normal(&random);
        sum += value;
        squares += value * value;
    }
    assert_near(sum / count, 0, 0.01);
    assert_near(squares / count, 1, 0.015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_misspelt_name_gets_the_nearest),
        cmocka_unit_test(nothing_is_offered_for_a_name_that_is_near_none),
        cmocka_unit_test(control_characters_are_blanked_and_other_text_is_kept),
        cmocka_unit_test(normal_numbers_have_the_stated_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
