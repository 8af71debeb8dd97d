#include "daemon/sources/client_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/strap.h"
#include "proto/files/recording.h"
#include "proto/json/fields.h"

#define ROWS_MOST 2048
#define TIME_MOST 1e11
#define VALUE_MOST 1e30
#define ROWS_A_SECOND 4000
#define BURST_S 5
/* The clocks' offset follows the quickest batches, so slowly that no interval is bent. */
#define SLEW_EARLIER 0.002
#define SLEW_LATER 0.0002
#define STEP_S 0.5
#define ANOTHER_CLOCK_S 3.0
#define GAP_LEAST_S 0.11 /* the grid bridges anything shorter */
#define GAP_LEAST_PERIODS 2.5

struct client_source {
    struct source source;
    struct strap strap;
    uv_timer_t timer;
    double stall_s;
    unsigned signals_seen;

    bool fed;           /* within the last `stall_s` */
    double offset_s;    /* our clock less the client's */
    double sent_time;   /* of the newest row, on the client's clock */
    double batch_clock; /* when the last batch was made */
    double allowance;   /* of rows */

    double wave_time, wave_period_s; /* on our clock; NaN until known */
    long connections;
};

struct batch_columns {
    size_t rows;
    const json_t *time, *packet, *signal[CHANNEL_COUNT];
    double now, battery;
    double cost; /* in rows, with two bytes of a packet as one */
};

static double cell(const json_t *column, size_t row)
{
    return json_measure_value(json_array_get(column, row));
}

static int find_column(const json_t *batch, const char *name, size_t rows, const json_t **column,
                       struct problem *problem)
{
    *column = field_find(batch, name);
    if (*column && json_array_size(*column) != rows)
        return problem_set(problem, "'%s' must be a list as long as 'time'", name);
    return 0;
}

static int read_packet(const json_t *hex, uint8_t bytes[HEART_RATE_BYTES_MOST], size_t *size,
                       struct problem *problem)
{
    const char *text = json_string_value(hex);
    *size = json_string_length(hex) / 2;
    if (!text || *size > HEART_RATE_BYTES_MOST ||
        strspn(text, "0123456789abcdefABCDEF") != 2 * *size || text[2 * *size])
        return problem_set(problem, "'packet' must hold texts of up to %d hexadecimal pairs",
                           HEART_RATE_BYTES_MOST);
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (uint8_t)strtol((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return 0;
}

static int check_row(struct batch_columns *columns, size_t row, struct problem *problem)
{
    double time = cell(columns->time, row);
    if (!(fabs(time) <= TIME_MOST) || (row > 0 && time < cell(columns->time, row - 1)))
        return problem_set(problem, "'time' must hold seconds that never fall");
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        const json_t *value = json_array_get(columns->signal[channel], row);
        if (value && !json_is_null(value) && !(fabs(json_measure_value(value)) <= VALUE_MOST))
            return problem_set(problem, "'%s' must hold numbers or null", channel_names[channel]);
    }
    const json_t *packet = json_array_get(columns->packet, row);
    uint8_t bytes[HEART_RATE_BYTES_MOST];
    size_t size = 0;
    if (packet && !json_is_null(packet) && read_packet(packet, bytes, &size, problem) < 0)
        return -1;
    columns->cost += 1 + (double)size / 2;
    return 0;
}

static int read_columns(const json_t *batch, struct batch_columns *columns, struct problem *problem)
{
    const json_t *time = json_object_get(batch, "time");
    size_t rows = json_array_size(time);
    if (rows == 0 || rows > ROWS_MOST)
        return problem_set(problem, "'time' must be a list of 1 to %d numbers", ROWS_MOST);
    *columns = (struct batch_columns){rows, time, .now = cell(time, rows - 1), .battery = NAN};
    if (find_column(batch, "packet", rows, &columns->packet, problem) < 0)
        return -1;
    bool any = columns->packet != NULL;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (find_column(batch, channel_names[channel], rows, &columns->signal[channel], problem))
            return -1;
        any |= columns->signal[channel] != NULL;
    }
    if (!any)
        return problem_set(problem, "give 'packet', 'rr', 'hr', 'bvp', 'sc' or an EMG channel");
    for (size_t row = 0; row < rows; row++)
        if (check_row(columns, row, problem) < 0)
            return problem_prefix(problem, "row %zu: ", row + 1);
    if (field_number(batch, "now", -TIME_MOST, TIME_MOST, &columns->now, problem) < 0 ||
        field_number(batch, "battery", 0, 100, &columns->battery, problem) < 0)
        return -1;
    if (columns->now < cell(time, rows - 1) - STEP_S)
        return problem_set(problem,
                           "'now' is before the last 'time'; both are seconds on one clock");
    return 0;
}

static void on_stall(uv_timer_t *timer)
{
    struct client_source *client = timer->data;
    client->fed = false;
    strap_pause(&client->strap, "stall");
    source_set_link(&client->source, false,
                    client->connections ? "the client has stopped sending samples"
                                        : "waiting for a game or a page to send samples");
}

/* False for a batch on another clock while the present one is in use: it may be another person's.
 */
static bool follow_clock(struct client_source *client, double now, double clock)
{
    double late_s = clock - now - client->offset_s, passed_s = fmax(clock - client->batch_clock, 0);
    bool same = client->connections && late_s > -ANOTHER_CLOCK_S &&
                late_s < fmax(client->stall_s, ANOTHER_CLOCK_S);
    if (!same && client->fed)
        return false;
    if (!same) {
        client->sent_time = -INFINITY;
        client->strap.decoder = (struct heart_rate_decoder){0};
    }
    if (!same || late_s < -STEP_S)
        client->offset_s = clock - now;
    else
        client->offset_s += fmin(fmax(late_s, -SLEW_EARLIER * passed_s), SLEW_LATER * passed_s);
    client->connections += !client->fed;
    return true;
}

static struct gap gap_before(struct client_source *client, const struct reading *reading)
{
    double time = reading->sample.time, interval_s = time - client->wave_time;
    struct gap gap = strap_resume(&client->strap, time);
    bool wave = false;
    for (int channel = 0; channel < WAVEFORM_COUNT; channel++)
        wave |= !isnan(reading->sample.value[channel]);
    if (!wave)
        return gap;
    double period_s = client->wave_period_s;
    if (!gap.reason && interval_s > GAP_LEAST_S && interval_s > GAP_LEAST_PERIODS * period_s)
        gap = (struct gap){client->wave_time, time, lround(fmin(interval_s / period_s, 1e15)) - 1,
                           "lost samples"};
    if (interval_s > 0)
        client->wave_period_s = isnan(period_s)
                                    ? interval_s
                                    : period_s + (fmin(interval_s, 4 * period_s) - period_s) / 16;
    client->wave_time = time;
    return gap;
}

static void take_row(struct client_source *client, const struct batch_columns *columns, size_t row,
                     double time)
{
    struct reading reading = reading_empty(time);
    reading.arrival = monotonic_now();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        reading.sample.value[channel] = recording_value(cell(columns->signal[channel], row));
        client->signals_seen |= isnan(reading.sample.value[channel]) ? 0 : SIGNAL_BIT(channel);
    }
    if (!sample_is_empty(&reading.sample)) {
        struct gap gap = gap_before(client, &reading);
        source_deliver(&client->source, &reading, &gap);
    }
    const json_t *packet = json_array_get(columns->packet, row);
    uint8_t bytes[HEART_RATE_BYTES_MOST];
    size_t size = 0;
    struct problem already_checked;
    if (json_is_string(packet) && read_packet(packet, bytes, &size, &already_checked) == 0) {
        client->signals_seen |= HEART_SIGNALS;
        strap_take(&client->strap, &client->source, bytes, size, time);
    }
}

enum batch_verdict client_source_take(struct source *source, const json_t *batch, double clock,
                                      size_t *taken, struct problem *problem)
{
    struct client_source *client = (struct client_source *)source;
    struct batch_columns columns = {0};
    *taken = 0;
    if (read_columns(batch, &columns, problem) < 0)
        return BATCH_MALFORMED;
    /* It waited out an outage. It tells nothing of the present, and may be of an earlier player. */
    if (monotonic_now() - clock > client->stall_s)
        return BATCH_TAKEN;
    double allowance =
        fmin(client->allowance + fmax(clock - client->batch_clock, 0) * ROWS_A_SECOND,
             BURST_S * ROWS_A_SECOND);
    if (columns.cost > allowance) {
        problem_set(problem, "more than %d rows a second", ROWS_A_SECOND);
        return BATCH_TOO_FAST;
    }
    if (!follow_clock(client, columns.now, clock)) {
        problem_set(problem,
                    "these times are not on the clock of the client that is feeding this station; "
                    "another can take over %g s after its last batch",
                    client->stall_s);
        return BATCH_OF_ANOTHER_CLIENT;
    }
    client->allowance = allowance - columns.cost;
    client->batch_clock = fmax(client->batch_clock, clock);
    client->fed = true;
    source_timer_at(&client->timer, on_stall, monotonic_now() + client->stall_s);
    if (!isnan(columns.battery))
        client->strap.battery = columns.battery;

    for (size_t row = 0; row < columns.rows; row++) {
        double time = cell(columns.time, row);
        if (time > client->sent_time) {
            take_row(client, &columns, row, time + client->offset_s);
            ++*taken;
        }
    }
    client->sent_time = fmax(client->sent_time, cell(columns.time, columns.rows - 1));
    return BATCH_TAKEN;
}

bool source_is_client(const struct source *source)
{
    return source->kind == &client_kind;
}

static void open_client(struct source *source, uv_loop_t *loop,
                        const struct source_settings *settings)
{
    struct client_source *client = (struct client_source *)source;
    client->strap = STRAP_AT_START;
    client->stall_s = source_number(settings, "stall");
    client->allowance = BURST_S * ROWS_A_SECOND;
    client->wave_time = client->wave_period_s = NAN;
    uv_timer_init(loop, &client->timer);
    client->timer.data = client;
    uv_timer_start(&client->timer, on_stall, 0, 0);
}

static void on_closed(uv_handle_t *timer)
{
    source_free(timer->data);
}

static void close_client(struct source *source)
{
    uv_close((uv_handle_t *)&((struct client_source *)source)->timer, on_closed);
}

static void describe(const struct source *source, json_t *description)
{
    const struct client_source *client = (const struct client_source *)source;
    strap_describe(&client->strap, description);
    json_object_update_new(
        description,
        json_pack("{so so sI}", "channels", channels_describe(client->signals_seen, NAN), "rate",
                  json_measure(1 / client->wave_period_s), "reconnects",
                  (json_int_t)(client->connections ? client->connections - 1 : 0)));
}

const struct source_kind client_kind = {
    .name = "client",
    .size = sizeof(struct client_source),
    .open = open_client,
    .close = close_client,
    .describe = describe,
};
