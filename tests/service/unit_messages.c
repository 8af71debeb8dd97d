#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/gateway/admission.h"
#include "model/base/random.h"
#include "proto/json/fields.h"
#include "proto/messages/camera_message.h"
#include "tests/support/unit.h"

static json_t *written(const struct camera_message *message)
{
    char text[CAMERA_MESSAGE_SIZE];
    size_t size = camera_message_write(message, text);
    assert_int_equal(size, strlen(text));
    assert_memory_equal(text, "camera/p1 {", 11);
    json_t *parsed = json_loads(text + 10, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(parsed);
    return parsed;
}

static void numbers_of_any_size_read_back(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 5000; i++) {
        double value = random_normal(&random) * pow(10, random_between(&random, -9, 14));
        json_t *parsed = written(
            &(struct camera_message){"p1", "run", .camera = {AXIS_COUNT, axis_names, {value}}});
        double read = json_measure_value(json_object_get(parsed, "distance"));
        assert_true(fabs(read - value) <= 6e-7 + 1e-14 * fabs(value));
        json_decref(parsed);
    }
}

static void the_longest_message_with_any_reason_is_json(void **state)
{
    (void)state;
    struct estimate estimates[MODELS_MOST];
    for (int i = 0; i < MODELS_MOST; i++) {
        estimates[i] = (struct estimate){.value = NAN};
        for (int k = 0; k < CONTROLS_MOST; k++)
            estimates[i].gradient[k] = -1e300 / 3;
        snprintf(estimates[i].state, NAME_SIZE, "%032d", i);
    }
    const char *names[CONTROLS_MOST];
    for (int k = 0; k < CONTROLS_MOST; k++)
        names[k] = estimates[k].state;
    char reason[1024] = "";
    for (size_t i = 0; i + 1 < sizeof reason; i++)
        reason[i] = (char)(i % 255 + 1);
    json_t *parsed = written(&(struct camera_message){
        "p1", "run", .reason = reason, .camera = {CONTROLS_MOST, names}, .with_estimates = true,
        .estimates = estimates, .estimate_count = MODELS_MOST});
    assert_int_equal(json_object_size(json_object_get(parsed, "gradients")), MODELS_MOST);
    assert_non_null(strstr(json_string_value(json_object_get(parsed, "reason")), " !\"#$%"));
    json_decref(parsed);
}

static void a_connection_gets_its_rate_and_no_more(void **state)
{
    (void)state;
    static struct admission admission;
    struct problem problem;
    int admitted = 0;
    for (int i = 0; i < 100000; i++) {
        if (admission_ask(&admission, 7, i * 1e-4, &problem) == 0) {
            admitted++;
            admission_answered(&admission, 7);
        }
    }
    /* Ten seconds' worth, and one second's burst. */
    assert_in_range(admitted, 11 * CONNECTION_REQUESTS_PER_S - 2,
                    11 * CONNECTION_REQUESTS_PER_S + 2);
    assert_int_equal(admission_ask(&admission, 8, 10, &problem), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_any_size_read_back),
        cmocka_unit_test(the_longest_message_with_any_reason_is_json),
        cmocka_unit_test(a_connection_gets_its_rate_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
