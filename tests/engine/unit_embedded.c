/* affect_engine.h as a game meets it. The linker sends the library's allocations through here. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/unit.h"
#include "tools/engine/affect_engine.h"

#define FRAME_S (1.0 / 64)
#define assert_ok(call) assert_int_equal((call), AFFECT_ENGINE_OK)
#define assert_invalid(call) assert_int_equal((call), AFFECT_ENGINE_INVALID)
#define assert_backwards(call) assert_int_equal((call), AFFECT_ENGINE_BACKWARDS)

static long allocations, failing = -1;
static size_t held, held_most;

static void *counted(void *memory)
{
    held += malloc_usable_size(memory);
    held_most = held > held_most ? held : held_most;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters, *__wrap_##name parameters;                                     \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return allocations++ == failing ? NULL : counted(__real_##name arguments);                 \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(strdup, (const char *text), (text))

void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size)
{
    if (allocations++ == failing)
        return NULL;
    held -= malloc_usable_size(memory);
    return counted(__real_realloc(memory, size));
}

void __real_free(void *memory), __wrap_free(void *memory);
void __wrap_free(void *memory)
{
    held -= malloc_usable_size(memory);
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

static const char danger_model[] =
    "{\"version\": 1, \"state\": \"danger\", \"window\": 120, \"warnings\": [\"made up\"],\n"
    " \"inputs\": [{\"name\": \"game_enemies\", \"weight\": 0.5}]}";
static const char saved_fog[] = "{\"controls\": {\"fog\": {\"effect\": -0.75, \"sd\": 0.125}}}\n";

static int load(struct affect_engine *engine, const char *text)
{
    return affect_engine_load_model(engine, text, strlen(text));
}

static int restore(struct affect_engine *engine, const char *text)
{
    return affect_engine_restore(engine, text, strlen(text));
}

static struct affect_engine *foggy(enum affect_engine_direction direction)
{
    struct affect_engine *engine = affect_engine_create();
    assert_ok(affect_engine_declare(engine, "fog", 0, 1, direction));
    return engine;
}

static void idle(struct affect_engine *engine, int seconds)
{
    for (int frame = 0; frame < seconds / FRAME_S; frame++)
        assert_ok(affect_engine_update(engine, FRAME_S));
}

/* A watch, which sends its rate once a second. */
static void wear(struct affect_engine *engine, double bpm, int seconds)
{
    for (int second = 0; second < seconds; second++) {
        assert_ok(affect_engine_push_packet(engine, (uint8_t[]){0, (uint8_t)lround(bpm)}, 2));
        idle(engine, 1);
    }
}

static double fog(struct affect_engine *engine)
{
    return affect_engine_control(engine, "fog");
}

static void a_fright_lifts_the_fog(void **state)
{
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_OFFLINE);
    assert_true(isnan(affect_engine_tension(engine)) && fog(engine) == 0.5);
    assert_true(isnan(affect_engine_control(engine, "height")));

    wear(engine, 70, 60);
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_ADAPTING);
    assert_near(affect_engine_heart_rate(engine), 70, 1e-9);
    assert_near(affect_engine_body_tension(engine), 0.5, 0.01);
    assert_true(fog(engine) > 0.6);
    assert_near(affect_engine_eased(engine, "fog"), fog(engine), 0.01);

    wear(engine, 85, 5);
    assert_true(affect_engine_eased(engine, "fog") > fog(engine));
    wear(engine, 85, 15);
    assert_true(affect_engine_body_tension(engine) > 0.73 && fog(engine) < 0.4);
}

static void a_lost_signal_leaves_no_stale_number(void **state)
{
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    wear(engine, 70, 30);
    assert_ok(affect_engine_push_packet(engine, (uint8_t[]){0x04, 70}, 2));
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_OFFLINE);
    assert_true(*affect_engine_reason(engine) && isnan(affect_engine_heart_rate(engine)));
    wear(engine, 70, 10);
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_ADAPTING);

    idle(engine, 20);
    double left_at = fog(engine);
    assert_ok(affect_engine_update(engine, 1e6));
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_OFFLINE);
    assert_true(isnan(affect_engine_tension(engine)) && fog(engine) == left_at);
    wear(engine, 70, 10);
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_ADAPTING);
}

static void limits_holds_and_curves_are_kept(void **state)
{
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    assert_ok(affect_engine_set(engine, "fog_max", 0.75));
    assert_ok(affect_engine_goal(engine, "tension follow 0:0.9 40:0.9 41:0.1"));
    wear(engine, 70, 35);
    assert_near(fog(engine), 0.75, 1e-9);
    assert_ok(affect_engine_hold(engine, true));
    wear(engine, 70, 60);
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_HOLDING);
    assert_ok(affect_engine_hold(engine, false));
    wear(engine, 70, 3);
    assert_near(fog(engine), 0.75, 1e-9);
    wear(engine, 70, 20);
    assert_near(fog(engine), 0, 0.01);
    assert_ok(affect_engine_goal(engine, "none"));
    assert_int_equal(affect_engine_state(engine), AFFECT_ENGINE_FIXED);
    assert_false(isnan(affect_engine_tension(engine)));
}

static void a_loaded_model_reads_the_games_numbers(void **state)
{
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    assert_ok(load(engine, danger_model));
    wear(engine, 70, 5);
    assert_true(isnan(affect_engine_estimate(engine, "danger")));
    assert_ok(affect_engine_input(engine, "enemies", 1));
    wear(engine, 70, 60);
    assert_near(affect_engine_estimate(engine, "danger"), 1 / (1 + exp(-0.5)), 1e-12);
}

/* This player is calmed by fog, and the game has not said so. */
static void an_effect_is_learned_saved_and_restored(void **state)
{
    struct affect_engine *engine = foggy(AFFECT_ENGINE_UNKNOWN);
    assert_string_equal(affect_engine_save(engine), "{\"controls\": {}}\n");
    assert_ok(affect_engine_learn(engine, true));
    double bpm = 70;
    for (int second = 0; second < 600; second++) {
        bpm += (70 - 20 * (fog(engine) - 0.5) - bpm) / 3;
        wear(engine, bpm, 1);
    }
    char saved[256];
    snprintf(saved, sizeof saved, "%s", affect_engine_save(engine));
    affect_engine_destroy(engine);
    assert_non_null(strstr(saved, "\"effect\": -"));

    engine = *state = affect_engine_create();
    assert_ok(restore(engine, saved));
    assert_string_equal(affect_engine_save(engine), saved);
    assert_ok(affect_engine_declare(engine, "fog", 0, 1, AFFECT_ENGINE_UNKNOWN));
    assert_string_equal(affect_engine_save(engine), saved);
    wear(engine, 70, 60);
    assert_true(fog(engine) < 0.4);
}

static void push_wave(struct affect_engine *engine, enum affect_engine_signal signal, int from,
                      int count)
{
    for (int i = from; i < from + count; i++) {
        double time = i / 64.0, phase = 2 * M_PI * (1.1 * time + 0.001 * time * time);
        double pulse = exp(2 * sin(phase)), skin = 5 + 0.3 * sin(time / 7) + 0.002 * sin(i * i);
        assert_ok(affect_engine_push(engine, signal, 1e9 + time,
                                     signal == AFFECT_ENGINE_BVP ? pulse : skin));
    }
}

static void batches_and_their_order_change_nothing(void **state)
{
    static const int batches[] = {1, 16, 128};
    double first[2];
    for (size_t b = 0; b < sizeof batches / sizeof *batches; b++) {
        affect_engine_destroy(*state);
        struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
        for (int i = 0; i < 2560; i += batches[b]) {
            push_wave(engine, b % 2 ? AFFECT_ENGINE_SC : AFFECT_ENGINE_BVP, i, batches[b]);
            if (i > 0)
                assert_ok(affect_engine_update(engine, batches[b] / 128.0));
            push_wave(engine, b % 2 ? AFFECT_ENGINE_BVP : AFFECT_ENGINE_SC, i, batches[b]);
            assert_ok(affect_engine_update(engine, batches[b] / 128.0));
        }
        double now[2] = {fog(engine), affect_engine_tension(engine)};
        if (b == 0)
            memcpy(first, now, sizeof now);
        assert_true(now[0] != 0.5 && now[0] == first[0] && now[1] == first[1]);
    }
}

static void a_waveform_may_join_a_strap_late(void **state)
{
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    wear(engine, 70, 10);
    assert_backwards(affect_engine_push(engine, AFFECT_ENGINE_SC, 0, 5));
    for (int i = 0; i < 30 * 4; i++) {
        assert_ok(affect_engine_push(engine, AFFECT_ENGINE_SC, affect_engine_time(engine) - 1, 5));
        assert_ok(affect_engine_push(engine, AFFECT_ENGINE_HR, affect_engine_time(engine), 80));
        assert_ok(affect_engine_update(engine, 0.25));
    }
    assert_near(affect_engine_heart_rate(engine), 80, 1e-9);
}

static void no_engine_is_an_error(void **state)
{
    *state = NULL;
    assert_invalid(affect_engine_declare(NULL, "fog", 0, 1, AFFECT_ENGINE_RISES));
    assert_invalid(affect_engine_set(NULL, "seed", 1));
    assert_invalid(affect_engine_goal(NULL, "none"));
    assert_invalid(load(NULL, danger_model));
    assert_invalid(restore(NULL, saved_fog));
    assert_invalid(affect_engine_learn(NULL, true));
    assert_invalid(affect_engine_hold(NULL, true));
    assert_invalid(affect_engine_record(NULL, true));
    assert_invalid(affect_engine_push(NULL, AFFECT_ENGINE_HR, 0, 70));
    assert_invalid(affect_engine_push_packet(NULL, "\0F", 2));
    assert_invalid(affect_engine_input(NULL, "health", 1));
    assert_invalid(affect_engine_update(NULL, 0));
    assert_true(isnan(fog(NULL)) && isnan(affect_engine_eased(NULL, "fog")));
    assert_true(isnan(affect_engine_tension(NULL)) && isnan(affect_engine_body_tension(NULL)));
    assert_true(isnan(affect_engine_time(NULL)) && isnan(affect_engine_heart_rate(NULL)));
    assert_true(isnan(affect_engine_estimate(NULL, "fun")));
    assert_int_equal(affect_engine_state(NULL), AFFECT_ENGINE_OFFLINE);
    assert_true(*affect_engine_error(NULL) && *affect_engine_reason(NULL));
    assert_true(!*affect_engine_save(NULL) && !*affect_engine_take_recording(NULL));
}

static void misuse(struct affect_engine *engine)
{
    static const double bad[] = {NAN, INFINITY, -INFINITY, 1e300};
    double now = affect_engine_time(engine);
    for (const double *number = bad; number < bad + 4; number++) {
        assert_invalid(affect_engine_declare(engine, "fog", *number, 1, AFFECT_ENGINE_RISES));
        assert_invalid(affect_engine_set(engine, "fog_min", *number));
        assert_invalid(affect_engine_set(engine, "seed", *number));
        assert_invalid(affect_engine_push(engine, AFFECT_ENGINE_BVP, *number, 1));
        assert_invalid(affect_engine_push(engine, AFFECT_ENGINE_SC, now, *number));
        assert_invalid(affect_engine_input(engine, "health", *number));
        assert_true(affect_engine_update(engine, *number) < 0);
    }
    static const char *const names[] = {NULL, "", "Fog bank",
                                        "a-name-that-is-longer-than-32-bytes"};
    for (const char *const *name = names; name < names + 4; name++) {
        assert_invalid(affect_engine_declare(engine, *name, 0, 1, AFFECT_ENGINE_RISES));
        assert_invalid(affect_engine_set(engine, *name, 1));
        assert_invalid(affect_engine_goal(engine, *name));
        assert_invalid(affect_engine_input(engine, *name, 1));
        assert_invalid(affect_engine_load_model(engine, *name, *name ? strlen(*name) : 9));
        assert_invalid(affect_engine_restore(engine, *name, *name ? strlen(*name) : 9));
        assert_true(isnan(affect_engine_control(engine, *name)));
        assert_true(isnan(affect_engine_estimate(engine, *name)));
    }
    assert_invalid(affect_engine_declare(engine, "tension", 0, 1, AFFECT_ENGINE_RISES));
    assert_invalid(affect_engine_declare(engine, "fog", 1, 1, AFFECT_ENGINE_RISES));
    assert_invalid(affect_engine_declare(engine, "fog", 0, 1, 3));
    assert_invalid(affect_engine_set(engine, "fog_min", 2));
    assert_invalid(affect_engine_goal(engine, "fun max"));
    assert_invalid(affect_engine_push(engine, 6, now, 1));
    assert_invalid(affect_engine_push(engine, AFFECT_ENGINE_RR, now, 0));
    assert_invalid(affect_engine_push_packet(engine, NULL, 2));
    assert_invalid(affect_engine_push_packet(engine, (uint8_t[]){1, 70}, 2));
    assert_backwards(affect_engine_push(engine, AFFECT_ENGINE_HR, now - 2, 200));
    assert_backwards(affect_engine_update(engine, -FRAME_S));
}

static void a_refused_call_changes_nothing(void **state)
{
    struct affect_engine *clean = foggy(AFFECT_ENGINE_RISES);
    struct affect_engine *engine = *state = foggy(AFFECT_ENGINE_RISES);
    for (int bpm = 70; bpm < 76; bpm++) {
        wear(clean, bpm, 5);
        wear(engine, bpm, 5);
        misuse(engine);
        assert_true(fog(engine) == fog(clean));
        assert_true(affect_engine_tension(engine) == affect_engine_tension(clean));
    }
    affect_engine_destroy(clean);
}

static void a_bad_model_is_named_by_its_line(void **state)
{
    static const char *const models[] = {
        "{\"version\": 1,\n\"state\": \"a\"\n\"inputs\": []}",
        "{\"version\": 1,\n\"state\": \"a\",\n\"bias\": 1e999}",
        "{\"version\": 1,\n\"state\": \"a\",\n\"bais\": 1}",
        "{\"version\": 1,\n\"state\": \"a\", \"inputs\": [\n{\"name\": \"hr_mean\"}]}",
        "\xef\xbb\xbf\n\n{\"version\": 1, \"version\": 1}",
        "{\n\"version\": 1,\n\"state\": \"a",
    };
    struct affect_engine *engine = *state = affect_engine_create();
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        assert_invalid(load(engine, models[i]));
        if (i > 0)
            assert_memory_equal(affect_engine_error(engine), "model:3: ", 9);
    }
    static char deep[(1 << 20) + 1];
    memset(deep, '[', sizeof deep);
    assert_invalid(affect_engine_load_model(engine, deep, sizeof deep - 1));
    assert_invalid(affect_engine_load_model(engine, deep, sizeof deep));
}

/* A call may fail once, for want of memory, and must then succeed. */
#define RETRY(call)                                                                                \
    do {                                                                                           \
        int result_ = (call);                                                                      \
        failures += result_ == AFFECT_ENGINE_NO_MEMORY;                                            \
        assert_ok(result_ == AFFECT_ENGINE_NO_MEMORY ? (call) : result_);                          \
    } while (0)

/* Returns how many failures were reported. */
static int use_everything(double *result)
{
    struct affect_engine *engine = affect_engine_create();
    int failures = !engine;
    engine = engine ? engine : affect_engine_create();
    RETRY(affect_engine_declare(engine, "fog", 0, 1, AFFECT_ENGINE_RISES));
    RETRY(restore(engine, saved_fog));
    RETRY(affect_engine_record(engine, true));
    for (int i = 0; i < 2000; i++) {
        if (i == 100)
            RETRY(load(engine, danger_model));
        RETRY(affect_engine_push(engine, AFFECT_ENGINE_HR, i / 100.0, 70 + i / 1000.0));
        RETRY(affect_engine_update(engine, 0));
    }
    *result = fog(engine);
    affect_engine_destroy(engine);
    return failures;
}

static void each_failed_allocation_is_an_error(void **state)
{
    *state = NULL;
    double expected, result;
    size_t before = held;
    allocations = 0;
    assert_int_equal(use_everything(&expected), 0);
    long count = allocations;
    assert_true(count > 50 && expected != 0.5);
    for (failing = 0; failing < count; failing++) {
        allocations = 0;
        assert_int_equal(use_everything(&result), 1);
        assert_true(result == expected && held == before);
    }
    failing = -1;
}

static void a_player_takes_under_a_megabyte_and_a_frame_nothing(void **state)
{
    size_t before = held_most = held;
    struct affect_engine *engine = *state = affect_engine_create();
    assert_ok(affect_engine_learn(engine, true));
    allocations = 0;
    for (int i = 0; i < 120 * 64; i++) {
        push_wave(engine, AFFECT_ENGINE_BVP, i, 1);
        push_wave(engine, AFFECT_ENGINE_SC, i, 1);
        assert_ok(affect_engine_input(engine, "health", i));
        assert_ok(affect_engine_update(engine, FRAME_S));
    }
    assert_false(isnan(affect_engine_estimate(engine, "fun")));
    assert_int_equal(allocations, 0);
    assert_in_range(held_most - before, 1, 1000000);
}

static int destroy(void **state)
{
    affect_engine_destroy(*state);
    return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_fright_lifts_the_fog),
        TEST(a_lost_signal_leaves_no_stale_number),
        TEST(limits_holds_and_curves_are_kept),
        TEST(a_loaded_model_reads_the_games_numbers),
        TEST(an_effect_is_learned_saved_and_restored),
        TEST(batches_and_their_order_change_nothing),
        TEST(a_waveform_may_join_a_strap_late),
        TEST(no_engine_is_an_error),
        TEST(a_refused_call_changes_nothing),
        TEST(a_bad_model_is_named_by_its_line),
        TEST(each_failed_allocation_is_an_error),
        TEST(a_player_takes_under_a_megabyte_and_a_frame_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
