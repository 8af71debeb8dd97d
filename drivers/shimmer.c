/* Shimmer3 GSR+ with LogAndStream firmware: skin conductance, and a pulse probe on input A13. */
#include <math.h>

#include "frames.h"

#define CLOCK_HZ 32768
#define CLOCK_MODULUS (1U << 24)
#define CLOCK_SLACK_SHARE 8 /* a stamp may be an eighth of a period off */
#define PACKET_SIZE 8
#define STATUS_SIZE 3
#define QUIET_S 0.25 /* for packets that were under way when the stream was stopped */
#define REPLY_WAIT_S 0.8
#define NACK_SIZE_MOST 4 /* with a checksum or a status report */
#define NACKS_BELIEVED 2 /* one could be line noise */
#define MODEL_SHIMMER3 3
#define FIRMWARE_LOG_AND_STREAM 3

enum {
    ACK = 0xff,
    NACK = 0xfe,
    PACKET = 0x00,
    STATUS = 0x8a,
    STATUS_KIND = 0x71
};
enum {
    PPG_ID = 0x12,
    GSR_ID = 0x1c
};
enum {
    BVP,
    SC
};

/* The handshake, in order. The device keeps its settings in flash, which a reconnecting host would
 * wear out, so each is written only if the inquiry shows that it differs. */
enum step {
    STREAM,
    STOP,
    ASK_MODEL,
    ASK_FIRMWARE,
    QUIETEN_STATUS,
    INQUIRE,
    SET_SENSORS,
    SET_POWER,
    SET_RANGE,
    SET_RATE,
    CONFIRM,
    STEP_COUNT,
};

static const struct exchange {
    uint8_t command[4];
    size_t command_size;
    uint8_t reply; /* follows the acknowledgement */
    size_t reply_size;
} exchanges[STEP_COUNT] = {
    [STREAM] = {{0x07}, 1},
    [STOP] = {{0x20}, 1},
    [ASK_MODEL] = {{0x3f}, 1, 0x25, 2},
    [ASK_FIRMWARE] = {{0x2e}, 1, 0x2f, 7},
    [QUIETEN_STATUS] = {{0xa3, 0x00}, 2},
    [INQUIRE] = {{0x01}, 1, 0x02, 9},
    [SET_SENSORS] = {{0x08, 0x04, 0x01, 0x00}, 4},
    [SET_POWER] = {{0x5e, 0x01}, 2},
    [SET_RANGE] = {{0x21}, 2},
    [SET_RATE] = {{0x05}, 3},
    [CONFIRM] = {{0x01}, 1, 0x02, 9},
};

/* Places in the reply to an inquiry. */
enum {
    INQUIRY_PERIOD = 1,
    INQUIRY_EXPANSION = 6,
    INQUIRY_COUNT = 7,
    INQUIRY_IDS = 9
};

struct shimmer {
    unsigned period; /* in ticks of the clock */
    unsigned gsr_range;

    enum step step;
    bool skips[STEP_COUNT];
    struct window window;
    bool locked;
    uint32_t last_clock;
    size_t heard; /* bytes since the last command */
    bool heard_nack;
    int nacks; /* commands that got nothing else */
};

static void take_step(struct shimmer *unit, struct affectd_host *host, enum step step)
{
    while (unit->skips[step])
        step = (step + 1) % STEP_COUNT;
    struct exchange exchange = exchanges[step];
    if (step == SET_RANGE || step == SET_RATE) {
        unsigned argument = step == SET_RANGE ? unit->gsr_range : unit->period;
        exchange.command[1] = argument & 0xff;
        exchange.command[2] = argument >> 8;
    }
    host->send(host, exchange.command, exchange.command_size);
    unit->step = step;
    unit->window.size = 0;
    unit->locked = unit->heard_nack = false;
    unit->heard = 0;
    host->wake_after(host, step == STOP ? QUIET_S : REPLY_WAIT_S);
}

static void start(void *state, struct affectd_host *host)
{
    take_step(state, host, STOP);
}

static void wake(void *state, struct affectd_host *host)
{
    struct shimmer *unit = state;
    unit->nacks += unit->step != STOP && unit->heard_nack && unit->heard <= NACK_SIZE_MOST;
    if (unit->nacks == NACKS_BELIEVED)
        host->fail(host, "the Shimmer refuses commands, as it does while it logs to its SD card or "
                         "synchronises; stop that with its button or in Consensys");
    else
        take_step(unit, host, unit->step == STOP ? ASK_MODEL : STOP);
}

static void stop(void *state, struct affectd_host *host)
{
    (void)state;
    host->send(host, exchanges[STOP].command, 1);
}

/* True when nothing needs writing. */
static bool compare_settings(struct shimmer *unit, const uint8_t *reply)
{
    bool *skips = unit->skips;
    skips[SET_SENSORS] = reply[INQUIRY_COUNT] == 2 && reply[INQUIRY_IDS] == PPG_ID &&
                         reply[INQUIRY_IDS + 1] == GSR_ID;
    skips[SET_POWER] = reply[INQUIRY_EXPANSION] & 1;
    skips[SET_RANGE] = (reply[INQUIRY_EXPANSION] >> 1 & 7U) == unit->gsr_range;
    skips[SET_RATE] = little_endian(reply + INQUIRY_PERIOD, 2) == unit->period;
    return skips[SET_SENSORS] && skips[SET_POWER] && skips[SET_RANGE] && skips[SET_RATE];
}

/* NULL, or why the device will not do. */
static const char *judge_reply(struct shimmer *unit, const uint8_t *reply)
{
    switch (unit->step) {
    case ASK_MODEL:
        return reply[1] == MODEL_SHIMMER3 ? NULL : "this Shimmer is not a Shimmer3";
    case ASK_FIRMWARE: {
        uint64_t version = little_endian(reply + 3, 2) << 16 | reply[5] << 8 | reply[6];
        unit->skips[QUIETEN_STATUS] = version < 0x000f04;
        return little_endian(reply + 1, 2) == FIRMWARE_LOG_AND_STREAM
                   ? NULL
                   : "this Shimmer does not run LogAndStream firmware";
    }
    case INQUIRE:
        unit->skips[CONFIRM] = compare_settings(unit, reply);
        return NULL;
    case CONFIRM:
        return compare_settings(unit, reply)
                   ? NULL
                   : "the Shimmer did not take its settings; is it a GSR+ unit, and undocked?";
    default:
        return NULL;
    }
}

/* Status reports may come at any time and begin with an ACK too, so a reply is known by its first
 * two bytes, and a setting by the inquiry that confirms it. */
static void find_reply(struct shimmer *unit, struct affectd_host *host)
{
    const struct exchange *exchange = &exchanges[unit->step];
    struct window *window = &unit->window;
    while (window->size > 0 &&
           (window->bytes[0] != ACK || (window->size > 1 && window->bytes[1] != exchange->reply)))
        window_drop(window, 1);
    const uint8_t *reply = window->bytes + 1;
    if (window->size < 1 + exchange->reply_size)
        return;
    if ((unit->step == INQUIRE || unit->step == CONFIRM) &&
        window->size < 1 + exchange->reply_size + reply[INQUIRY_COUNT])
        return;
    const char *fault = judge_reply(unit, reply);
    if (fault)
        host->fail(host, fault);
    else
        take_step(unit, host, (unit->step + 1) % STEP_COUNT);
}

static uint32_t clock_of(const uint8_t *packet)
{
    return (uint32_t)little_endian(packet + 1, 3);
}

/* The converters have 12 bits, so the bits above them are as good as a checksum. */
static bool packet_follows(const struct shimmer *unit, const uint8_t *packet, uint32_t clock_before)
{
    uint32_t step = (clock_of(packet) - clock_before) % CLOCK_MODULUS;
    uint32_t slack = unit->period / CLOCK_SLACK_SHARE;
    return packet[0] == PACKET && (packet[5] & 0xf0) == 0 && (packet[7] & 0x30) == 0 &&
           step + slack >= unit->period && step <= unit->period + slack;
}

/* An open circuit comes out negative. */
static double microsiemens(unsigned word)
{
    static const double feedback_kilohms[] = {40.2, 287, 1000, 3300};
    return fmax(1000 * ((word & 0xfff) * 6.0 / 4095 - 1) / feedback_kilohms[word >> 14], 0);
}

static void take_packet(struct shimmer *unit, struct affectd_host *host)
{
    const uint8_t *packet = unit->window.bytes;
    struct affectd_sample sample = {sizeof sample, .counter = clock_of(packet)};
    sample.raw[BVP] = (double)little_endian(packet + 4, 2);
    sample.raw[SC] = (double)little_endian(packet + 6, 2);
    sample.value[BVP] = sample.raw[BVP] * 3000 / 4095;
    sample.value[SC] = microsiemens((unsigned)sample.raw[SC]);
    unit->last_clock = clock_of(packet);
    window_take_frame(&unit->window, host, PACKET_SIZE, &sample);
}

/* Out of step, a packet counts only once the next follows it. */
static bool regain_lock(struct shimmer *unit, struct affectd_host *host)
{
    struct window *window = &unit->window;
    for (; window->size >= 2 * PACKET_SIZE; window_skip(window)) {
        uint32_t clock = clock_of(window->bytes);
        if (packet_follows(unit, window->bytes, clock - unit->period) &&
            packet_follows(unit, window->bytes + PACKET_SIZE, clock)) {
            unit->last_clock = clock - unit->period;
            unit->locked = true;
            host->wake_after(host, -1);
            break;
        }
    }
    return unit->locked;
}

static void find_packets(struct shimmer *unit, struct affectd_host *host)
{
    struct window *window = &unit->window;
    while ((unit->locked || regain_lock(unit, host)) && window->size >= STATUS_SIZE) {
        if (window->bytes[0] == ACK && window->bytes[1] == STATUS)
            window_drop(window, 1);
        else if (window->bytes[0] == STATUS && window->bytes[1] == STATUS_KIND)
            window_drop(window, STATUS_SIZE);
        else if (window->size < PACKET_SIZE)
            return;
        else if (packet_follows(unit, window->bytes, unit->last_clock))
            take_packet(unit, host);
        else
            unit->locked = false;
    }
}

static void feed(void *state, struct affectd_host *host, const uint8_t *bytes, size_t size)
{
    struct shimmer *unit = state;
    for (size_t i = 0; i < size; i++) {
        window_add(&unit->window, bytes[i]);
        unit->heard++;
        unit->heard_nack |= bytes[i] == NACK;
        if (unit->step == STREAM)
            find_packets(unit, host);
        else if (unit->step != STOP)
            find_reply(unit, host);
    }
}

static void configure(void *state, struct affectd_host *host)
{
    struct shimmer *unit = state;
    unit->period = (unsigned)lround(CLOCK_HZ / host->number(host, "rate"));
    unit->gsr_range = (unsigned)host->number(host, "gsr_range");
    double rate_hz = (double)CLOCK_HZ / unit->period;
    host->declare_timing(host, &(struct affectd_timing){sizeof(struct affectd_timing), rate_hz,
                                                        CLOCK_MODULUS, unit->period});
    host->declare_channel(host, "bvp", "mV", rate_hz);
    host->declare_channel(host, "sc", "uS", rate_hz);
}

static const char *const ranges[] = {"0", "1", "2", "3", "auto", NULL}; /* by the device's code */

static const struct affectd_key keys[] = {
    AFFECTD_KEY("rate", AFFECTD_KEY_NUMBER, .preset = 128, .least = 8, .most = 1024),
    AFFECTD_KEY("gsr_range", AFFECTD_KEY_CHOICE, .preset = 4, .choices = ranges),
    AFFECTD_KEYS_END,
};

const struct affectd_driver affectd_driver = {
    .size = sizeof affectd_driver,
    .abi = AFFECTD_DRIVER_ABI,
    .name = "shimmer",
    .summary = "Shimmer3 GSR+ with LogAndStream firmware",
    .baud = 115200,
    .patience_s = 10, /* opening returns before Bluetooth connects, which can take 5 s */
    .keys = keys,
    .state_size = sizeof(struct shimmer),
    .configure = configure,
    .start = start,
    .feed = feed,
    .wake = wake,
    .stop = stop,
};
