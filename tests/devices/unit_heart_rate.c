#include <math.h>

#include "drivers/heart_rate.h"
#include "tests/support/unit.h"

static struct heart_rate_decoder decoder;
static struct heart_rate_reading reading;

#define DECODE(...)                                                                                \
    heart_rate_decode(&decoder, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}), 0,     \
                      &reading)

static void reads_packets_of_real_straps(void **state)
{
    (void)state;
    decoder = (struct heart_rate_decoder){0};
    assert_true(DECODE(0x16, 0x4e, 0x1b, 0x03, 0x12, 0x03));
    assert_true(reading.bpm == 78 && reading.interval_count == 2);
    assert_float_equal(reading.interval_ms[0], 776.4, 0.05);
    assert_float_equal(reading.interval_ms[1], 767.6, 0.05);
    assert_int_equal(decoder.contact, HEART_RATE_CONTACT_ON);
    assert_true(DECODE(0x10, 0x3b, 0x53, 0x04));
    assert_float_equal(reading.interval_ms[0], 1081.1, 0.05);
    assert_int_equal(decoder.contact, HEART_RATE_CONTACT_UNKNOWN);
}

static void follows_every_flag(void **state)
{
    (void)state;
    decoder = (struct heart_rate_decoder){0};
    assert_true(DECODE(0x02, 70));
    assert_true(reading.bpm == 70 && decoder.intervals == HEART_RATE_INTERVALS_NONE);
    assert_true(DECODE(0x19, 80, 0, 0xff, 0x01, 0x00, 0x03));
    assert_true(reading.bpm == 80 && reading.interval_count == 1 && reading.interval_ms[0] == 750);
    assert_true(DECODE(0x14, 80, 0x00, 0x03));
    assert_true(isnan(reading.bpm) && reading.interval_count == 0);
    assert_true(DECODE(0x16, 0, 0xf4, 0x01) && isnan(reading.bpm) && reading.interval_count == 0);
    assert_false(DECODE(0x01, 80) || DECODE(0x08, 80, 0) || DECODE(0x10, 80, 0) || DECODE(0));
    assert_false(heart_rate_decode(&decoder, NULL, 0, 0, &reading));
}

struct strap {
    double unit;    /* counts in a second */
    int batch_s;    /* intervals wait for a multiple of this many seconds */
    int lose_every; /* three packets, each time that so many seconds have passed */
    bool fills, makes_up;
};

struct outcome {
    long dropped, lost, given;
    double worst_ms; /* after the first two minutes */
};

/* Ten minutes of a heart that swings between 60 and 100 bpm, with a rate that lags. */
static struct outcome wear(struct strap strap)
{
    struct outcome outcome = {0};
    double beat = 0, interval_s = 0.8, smooth_s = 0.8;
    decoder = (struct heart_rate_decoder){0};
    for (int second = 1; second <= 600; second++) {
        uint8_t packet[64] = {0x16, (uint8_t)lround(60 / smooth_s)};
        double truth_ms[30];
        size_t count = 0, size = 2;
        while (second % strap.batch_s == 0 && beat + interval_s < second) {
            long counts = lround(strap.unit * (strap.makes_up ? 60.0 / packet[1] : interval_s));
            packet[size++] = counts & 0xff;
            packet[size++] = (uint8_t)(counts >> 8);
            truth_ms[count++] = 1000 * interval_s;
            beat += interval_s;
            smooth_s += (interval_s - smooth_s) / 5;
            interval_s = 0.8 + 0.17 * sin(beat / 40) + 0.03 * sin(1.5 * beat);
        }
        if (strap.fills && count == 0) {
            packet[size++] = 0xf4;
            packet[size++] = 0x01;
        }
        if (strap.lose_every && second > 10 && second % strap.lose_every < 3 && second < 590) {
            outcome.dropped += (long)count;
            continue;
        }
        assert_true(heart_rate_decode(&decoder, packet, size, second, &reading));
        outcome.lost += reading.lost_beats;
        if (second < 120)
            continue;
        assert_true(reading.interval_count == count || reading.interval_count == 0);
        outcome.given += (long)reading.interval_count;
        for (size_t i = 0; i < reading.interval_count && i < count; i++)
            outcome.worst_ms = fmax(outcome.worst_ms, fabs(reading.interval_ms[i] - truth_ms[i]));
    }
    return outcome;
}

static void late_batches_are_no_loss(void **state)
{
    (void)state;
    for (int batch_s = 1; batch_s <= 5; batch_s++) {
        struct outcome outcome = wear((struct strap){1024, batch_s});
        assert_true(outcome.lost == 0 && outcome.given > 550 && outcome.worst_ms < 0.5);
    }
}

static void counts_the_beats_of_lost_packets(void **state)
{
    (void)state;
    struct outcome outcome = wear((struct strap){1024, 1, .lose_every = 50});
    assert_true(outcome.dropped > 30 && outcome.worst_ms < 0.5);
    assert_in_range(outcome.lost, outcome.dropped * 3 / 4, outcome.dropped);
}

static void corrects_milliseconds_and_drops_fillers(void **state)
{
    (void)state;
    struct outcome outcome = wear((struct strap){1000, 2, .fills = true});
    assert_int_equal(decoder.intervals, HEART_RATE_INTERVALS_MILLISECONDS);
    assert_true(outcome.given > 550 && outcome.worst_ms <= 0.5);
}

static void withholds_intervals_that_are_not_the_hearts(void **state)
{
    (void)state;
    assert_int_equal(wear((struct strap){1024, 1, .makes_up = true}).given, 0);
    assert_int_equal(decoder.intervals, HEART_RATE_INTERVALS_UNUSABLE);
    assert_int_equal(wear((struct strap){256, 1}).given, 0);
    assert_false(isnan(reading.bpm));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_packets_of_real_straps),
        cmocka_unit_test(follows_every_flag),
        cmocka_unit_test(late_batches_are_no_loss),
        cmocka_unit_test(counts_the_beats_of_lost_packets),
        cmocka_unit_test(corrects_milliseconds_and_drops_fillers),
        cmocka_unit_test(withholds_intervals_that_are_not_the_hearts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
