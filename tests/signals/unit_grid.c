#include "model/base/memory.h"
#include "model/base/random.h"
#include "model/signal/grid.h"
#include "tests/support/unit.h"

#define KEPT_MOST 4096

struct run {
    struct grid grid;
    struct sample kept[KEPT_MOST];
    int64_t last_index;
    size_t count;
};

static void keep(void *context, int64_t index, const struct sample *sample)
{
    struct run *run = context;
    assert_true(run->count == 0 || index > run->last_index);
    assert_true(run->count < KEPT_MOST);
    run->last_index = index;
    run->kept[run->count++] = *sample;
}

static void push(struct run *run, double time, double bvp, double sc, double emg)
{
    grid_push(&run->grid, &(struct sample){time, {bvp, sc, emg, NAN}}, keep, run);
}

static double settled_rms(const struct run *run, enum channel channel)
{
    double squares = 0, count = 0;
    for (size_t i = run->count / 2; i < run->count; i++) {
        squares += pow(run->kept[i].value[channel], 2);
        count++;
    }
    return sqrt(squares / count);
}

static void input_on_the_grid_passes_unchanged_and_at_once(void **state)
{
    (void)state;
    const double ticks_per_s[] = {1e5, 1e4, 1e3};
    for (size_t r = 0; r < COUNT_OF(ticks_per_s); r++) {
        struct run run = {0};
        struct random random = random_seeded(1, r);
        for (size_t i = 0; i < 1000; i++) {
            double value = random_normal(&random), time = 3.1 + (double)i / GRID_RATE_HZ;
            push(&run, round(time * ticks_per_s[r]) / ticks_per_s[r], value, -value, NAN);
            assert_int_equal(run.count, i + 1);
            assert_true(run.kept[i].value[CHANNEL_BVP] == value);
            assert_true(run.kept[i].value[CHANNEL_SC] == -value);
            assert_true(isnan(run.kept[i].value[CHANNEL_EMG_SMILE]));
        }
    }
}

static void a_slow_device_is_interpolated_and_its_rate_found(void **state)
{
    (void)state;
    const double rates_hz[] = {1, 4, 10, 25, 31.25};
    for (size_t r = 0; r < COUNT_OF(rates_hz); r++) {
        struct run run = {0};
        for (int i = 0; i <= 20 * rates_hz[r]; i++)
            push(&run, i / rates_hz[r], NAN, 3 * i / rates_hz[r], NAN);
        assert_int_equal(run.count, 20 * GRID_RATE_HZ + 1);
        assert_near(grid_input_rate_hz(&run.grid), rates_hz[r], 1e-9);
        for (size_t i = 0; i < run.count; i++)
            assert_near(run.kept[i].value[CHANNEL_SC], 3 * run.kept[i].time, 3 * 0.0011);
    }
}

static double gain_at(double tone_hz, double rate_hz)
{
    struct run run = {0};
    for (int i = 0; i < 20 * rate_hz; i++)
        push(&run, i / rate_hz, sin(2 * M_PI * tone_hz * i / rate_hz), NAN, NAN);
    return settled_rms(&run, CHANNEL_BVP) * M_SQRT2;
}

static void a_fast_device_keeps_the_pulse_and_loses_what_would_alias(void **state)
{
    (void)state;
    const double rates_hz[] = {100, 128, 256, 1000};
    for (size_t r = 0; r < COUNT_OF(rates_hz); r++) {
        assert_near(gain_at(1, rates_hz[r]), 1, 0.005);
        assert_near(gain_at(5, rates_hz[r]), 1, 0.02);
        assert_true(gain_at(31, rates_hz[r]) < 0.025); /* would become 60 bpm */
        assert_true(gain_at(49.9, rates_hz[r]) < 0.004);
    }
}

static void fast_emg_becomes_its_envelope(void **state)
{
    (void)state;
    struct run run = {0};
    for (int i = 0; i < 10000; i++)
        push(&run, i / 1000.0, NAN, NAN, 1.5 + 0.2 * sin(2 * M_PI * 83 * i / 1000));
    assert_near(settled_rms(&run, CHANNEL_EMG_SMILE), 0.2 * 2 / M_PI, 0.002);
}

static void a_slow_channel_does_not_delay_the_pulse(void **state)
{
    (void)state;
    struct run run = {0};
    for (int i = 0; i <= 640; i++)
        push(&run, i / 64.0, 0, i % 16 == 0 ? i / 64.0 : NAN, NAN);
    assert_int_equal(run.count, 321);
    for (size_t i = GRID_RATE_HZ; i < run.count; i++)
        assert_near(run.kept[i].value[CHANNEL_SC], run.kept[i].time - 0.25, 1e-9);
}

static void two_lost_samples_are_bridged_and_more_are_a_gap(void **state)
{
    (void)state;
    struct run run = {0};
    for (int i = 0; i < 300; i++) {
        if (i != 100 && i != 101 && (i < 200 || i > 204))
            push(&run, i / 32.0, i, i, NAN);
    }
    assert_int_equal(run.count, 300);
    for (int i = 0; i < 300; i++) {
        if (i < 200 || i > 204)
            assert_near(run.kept[i].value[CHANNEL_BVP], i, 1e-9);
        else
            assert_true(isnan(run.kept[i].value[CHANNEL_BVP]));
    }
}

static void a_jump_in_time_yields_nothing_and_bad_times_are_ignored(void **state)
{
    (void)state;
    struct run run = {0};
    const double times[] = {0, 1 / 32.0, 0.01, NAN, INFINITY, -5, 1e9, 1e9 + 1 / 32.0};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        push(&run, times[i], (double)i, INFINITY, NAN);
    assert_int_equal(run.count, 4);
    assert_true(run.kept[2].time == 1e9 && run.kept[2].value[CHANNEL_BVP] == 6);
    assert_true(isnan(run.kept[2].value[CHANNEL_SC]));
}

static void a_change_of_rate_is_followed(void **state)
{
    (void)state;
    const double rates_hz[] = {32, 250, 5, 100};
    struct run run = {0};
    for (size_t r = 0; r < COUNT_OF(rates_hz); r++) {
        for (int i = 0; i < 10 * rates_hz[r]; i++)
            push(&run, 10.0 * (double)r + i / rates_hz[r], 1, NAN, NAN);
        assert_near(grid_input_rate_hz(&run.grid) / rates_hz[r], 1, 0.01);
        assert_near(run.kept[run.count - 1].value[CHANNEL_BVP], 1, 1e-9);
    }
}

/* A strap throughout, but for a long silence, and a skin sensor that comes and goes. */
static void push_mixed(struct run *run, uint64_t seed, bool with_ticks)
{
    struct random random = random_seeded(seed, 0), ticks = random_seeded(seed, 1);
    double skin_period_s = seed % 2 ? 0.25 : 0.02, skin_time = 0.3, beat_time = 0.5, now = 0;
    while (now < 60) {
        struct sample sample = sample_empty(fmin(skin_time, beat_time));
        while (with_ticks && (now += random_between(&ticks, 0, 0.1)) < sample.time) {
            struct sample tick = sample_empty(now);
            grid_push(&run->grid, &tick, keep, run);
        }
        now = sample.time;
        bool is_beat = beat_time == now;
        sample.value[is_beat ? CHANNEL_RR : CHANNEL_SC] = random_between(&random, 700, 900);
        grid_push(&run->grid, &sample, keep, run);
        double luck = random_uniform(&random);
        if (is_beat)
            beat_time += luck < 0.02 ? 20 : luck < 0.3 ? 0 : 1;
        else
            skin_time += luck < skin_period_s / 5 ? random_between(&random, 0, 15) : skin_period_s;
    }
}

static void empty_samples_alter_no_result(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        static struct run plain, ticked;
        plain = ticked = (struct run){0};
        push_mixed(&plain, seed, false);
        push_mixed(&ticked, seed, true);
        assert_int_equal(plain.count, ticked.count);
        assert_memory_equal(plain.kept, ticked.kept, plain.count * sizeof *plain.kept);
    }
}

static void empty_samples_keep_a_strap_stepping(void **state)
{
    (void)state;
    struct run run = {0};
    for (int i = 0; i <= 64; i++) {
        struct sample sample = sample_empty(i / 32.0);
        sample.value[CHANNEL_RR] = i % 32 ? NAN : 1000;
        grid_push(&run.grid, &sample, keep, &run);
        assert_true(run.count >= (size_t)i);
    }
    assert_true(run.kept[32].value[CHANNEL_RR] == 1000 && isnan(run.kept[33].value[CHANNEL_RR]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_on_the_grid_passes_unchanged_and_at_once),
        cmocka_unit_test(a_slow_device_is_interpolated_and_its_rate_found),
        cmocka_unit_test(a_fast_device_keeps_the_pulse_and_loses_what_would_alias),
        cmocka_unit_test(fast_emg_becomes_its_envelope),
        cmocka_unit_test(a_slow_channel_does_not_delay_the_pulse),
        cmocka_unit_test(two_lost_samples_are_bridged_and_more_are_a_gap),
        cmocka_unit_test(a_jump_in_time_yields_nothing_and_bad_times_are_ignored),
        cmocka_unit_test(a_change_of_rate_is_followed),
        cmocka_unit_test(empty_samples_alter_no_result),
        cmocka_unit_test(empty_samples_keep_a_strap_stepping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
