#include "model/base/memory.h"
#include "model/sim/player.h"
#include "tests/support/unit.h"

static struct player_settings resting(uint64_t seed)
{
    struct player_settings settings = player_settings_for(seed);
    struct problem problem;
    assert_int_equal(script_parse("rest", &settings.script, &problem), 0);
    return settings;
}

static const struct player_truth *play_until(struct player *player, double time)
{
    struct sample sample;
    do
        player_next(player, &sample);
    while (sample.time < time);
    return player_truth(player);
}

static void the_hidden_state_is_the_same_for_any_sensor(void **state)
{
    (void)state;
    struct player_settings settings = player_settings_for(3);
    struct player *plain = player_create(&settings);
    settings.rate_hz = 250;
    settings.noise = settings.motion_per_minute = 10;
    settings.emg = true;
    struct player *other = player_create(&settings);
    const struct player_truth *a = play_until(plain, 100), *b = play_until(other, 100);
    assert_true(a->arousal == b->arousal && a->beat_time == b->beat_time);
    assert_int_equal(a->beat_count, b->beat_count);
    player_destroy(plain);
    player_destroy(other);
}

static void the_camera_reaches_the_body_after_its_lag(void **state)
{
    (void)state;
    struct player_settings settings = resting(4);
    settings.traits.lag_s = 8;
    struct player *control = player_create(&settings), *shown = player_create(&settings);
    player_see(shown, &(struct camera){AXIS_COUNT, axis_names, .unit = {0.5, 0, 0.5}});
    double rise = -0.5 * settings.traits.effects[AXIS_HEIGHT].size;
    const struct player_truth *a = play_until(control, 8), *b = play_until(shown, 8);
    assert_near(b->arousal - a->arousal, rise, 1e-12);
    assert_near(b->heart_rate_bpm - a->heart_rate_bpm,
                rise * settings.traits.heart_gain_bpm * (1 - exp(-1)), 0.05);
    assert_true(b->skin_level_us > a->skin_level_us);
    player_destroy(control);
    player_destroy(shown);
}

static void a_fright_passes(void **state)
{
    (void)state;
    struct player_settings settings = resting(5);
    struct player *calm = player_create(&settings), *hit = player_create(&settings);
    player_event(calm, "level_loaded");
    player_event(hit, "zombie_hit");
    assert_near(play_until(hit, 1.5)->arousal - play_until(calm, 1.5)->arousal,
                0.3 * settings.traits.event_gain, 1e-9);
    assert_true(player_truth(hit)->valence < 0);
    assert_near(play_until(hit, 120)->arousal, play_until(calm, 120)->arousal, 1e-9);
    player_destroy(calm);
    player_destroy(hit);
}

static void the_pulse_peaks_at_the_true_beat_times(void **state)
{
    (void)state;
    struct player_settings settings = resting(6);
    settings.rate_hz = 1000;
    settings.noise = 0;
    struct player *player = player_create(&settings);
    struct sample before = {0}, sample;
    bool rising = false;
    uint64_t peaks = 0;
    for (int i = 0; i < 30000; i++, before = sample) {
        player_next(player, &sample);
        double change = sample.value[CHANNEL_BVP] - before.value[CHANNEL_BVP];
        bool peaked = rising && change < 0 && sample.value[CHANNEL_BVP] > 0.45;
        rising = change > 0;
        if (peaked && play_until(player, sample.time + 0.1)->beat_count == ++peaks) {
            assert_near(before.time, player_truth(player)->beat_time, 0.004);
            player_next(player, &sample);
        }
    }
    assert_in_range(player_truth(player)->beat_count, peaks, peaks + 1);
    assert_near(60 * (double)peaks / sample.time, settings.traits.resting_heart_bpm, 4);
    player_destroy(player);
}

static void bad_scripts_are_refused(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "",         "wave", "10",      "0:2",           "0:nan",
        "5:0, 5:1", "-1:0", "0:0:0:0", "9:0, repeat 9", "repeat 5",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_int_equal(script_parse(scripts[i], &(struct script){0}, &(struct problem){0}), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hidden_state_is_the_same_for_any_sensor),
        cmocka_unit_test(the_camera_reaches_the_body_after_its_lag),
        cmocka_unit_test(a_fright_passes),
        cmocka_unit_test(the_pulse_peaks_at_the_true_beat_times),
        cmocka_unit_test(bad_scripts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
