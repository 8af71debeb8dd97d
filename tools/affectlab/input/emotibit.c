/* An EmotiBit's raw log. Each line is a packet: milliseconds since boot, packet number, count of
 * values, tag, version, reliability, values. The stamp is that of the packet's last value.
 * The file is read twice: first for which signals it has, and their rates. */
#include <math.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "tools/affectlab/input/reader.h"

#define PERIOD_PACKETS 501
#define RESTART_LEAST_S 1.0

enum {
    CELL_STAMP,
    CELL_NUMBER,
    CELL_COUNT,
    CELL_TAG,
    CELL_PAYLOAD = 6
};

/* The pulse's three colours in order of preference, then skin conductance. */
enum {
    STREAM_GREEN,
    STREAM_INFRARED,
    STREAM_RED,
    STREAM_SKIN,
    STREAM_COUNT
};
static const char *const stream_tags[STREAM_COUNT] = {"PG", "PI", "PR", "EA"};

struct stream {
    size_t packets;
    double last_time;
    double periods[PERIOD_PACKETS], period_s;
    size_t period_count;
};

struct log {
    struct input_file *input;
    struct stream streams[STREAM_COUNT];
    int pulse; /* a stream, or -1 */
    bool cut_short;
};

struct packet {
    struct table *row;
    double time;
    const char *tag;
    int stream; /* or -1 */
    int count;
};

typedef int packet_handler(struct log *log, const struct packet *packet, struct problem *problem);

static bool looks_like_packet(const struct table *row)
{
    const char *stamp = table_text(row, CELL_STAMP);
    return table_cell_count(row) >= CELL_PAYLOAD && *stamp >= '0' && *stamp <= '9' &&
           strlen(table_text(row, CELL_TAG)) == 2;
}

static int read_packet(struct table *row, struct packet *packet, struct problem *problem)
{
    double stamp_ms, count;
    if (!looks_like_packet(row))
        return table_fail(row, problem, "not an EmotiBit packet");
    if (table_require_number(row, CELL_STAMP, &stamp_ms, problem) != 0 ||
        table_require_number(row, CELL_COUNT, &count, problem) != 0)
        return -1;
    if (stamp_ms != floor(stamp_ms))
        return table_fail(row, problem, "'%.40s' should be whole milliseconds",
                          table_text(row, CELL_STAMP));
    const char *tag = table_text(row, CELL_TAG);
    *packet = (struct packet){row, stamp_ms / 1000, tag, name_find(tag, stream_tags, STREAM_COUNT),
                              table_cell_count(row) - CELL_PAYLOAD};
    if (packet->stream >= 0 && count != packet->count)
        return table_fail(row, problem, "the packet has %d values, but says %g", packet->count,
                          count);
    return 0;
}

static int read_packets(const char *path, struct log *log, packet_handler *handle,
                        struct problem *problem)
{
    struct table *table = table_open_bare(path, ",;\t", problem);
    if (!table)
        return -1;
    int status;
    do
        status = table_next(table, problem);
    while (status > 0 && !looks_like_packet(table) && table_line(table) <= TABLE_TITLE_MOST_LINES);
    while (status > 0) {
        struct packet packet = {0};
        struct problem later;
        if (read_packet(table, &packet, problem) != 0) {
            /* A flat battery leaves half a line at the end. */
            log->cut_short = table_next(table, &later) == 0;
            status = log->cut_short ? 0 : -1;
        } else {
            status = handle(log, &packet, problem) == 0 ? table_next(table, problem) : -1;
        }
    }
    table_close(table);
    return status;
}

static int survey_packet(struct log *log, const struct packet *packet, struct problem *problem)
{
    (void)problem;
    if (text_matches(packet->tag, "@(TL|RB)")) {
        /* The computer's time only ever arrives late, so the largest offset is the truest. */
        double sent = date_parse(table_text(packet->row, CELL_PAYLOAD), DATE_LOCAL);
        log->input->unix_time_at_zero = fmax(log->input->unix_time_at_zero, sent - packet->time);
    }
    if (packet->stream < 0 || packet->count == 0)
        return 0;
    struct stream *stream = &log->streams[packet->stream];
    if (stream->packets++ > 0 && stream->period_count < PERIOD_PACKETS &&
        packet->time > stream->last_time)
        stream->periods[stream->period_count++] =
            (packet->time - stream->last_time) / packet->count;
    stream->last_time = packet->time;
    return 0;
}

static int choose_streams(struct log *log, const char *path, struct problem *problem)
{
    struct input_file *input = log->input;
    for (int i = STREAM_COUNT - 1; i >= 0; i--) {
        struct stream *stream = &log->streams[i];
        stream->period_s = sample_median(stream->periods, stream->period_count);
        stream->last_time = -INFINITY;
        if (i != STREAM_SKIN && stream->period_count > 0)
            log->pulse = i;
    }
    const char *chosen = input->options.chosen[CHANNEL_BVP];
    if (chosen)
        log->pulse = name_find(chosen, stream_tags, STREAM_SKIN);
    if (chosen && !recording_declines(&input->options, CHANNEL_BVP) &&
        (log->pulse < 0 || log->streams[log->pulse].period_count == 0))
        return problem_set(problem, "%s: no pulse tagged '%.32s'; --bvp takes PG, PI or PR", path,
                           chosen);
    if (log->pulse >= 0)
        input_describe(input, CHANNEL_BVP, stream_tags[log->pulse]);
    if (log->streams[STREAM_SKIN].period_count > 0 &&
        !recording_declines(&input->options, CHANNEL_SC))
        input_describe(input, CHANNEL_SC, stream_tags[STREAM_SKIN]);
    return 0;
}

static int add_values(struct log *log, const struct packet *packet, enum channel channel,
                      struct problem *problem)
{
    struct stream *stream = &log->streams[packet->stream];
    double elapsed_s = packet->time - stream->last_time;
    if (elapsed_s < -RESTART_LEAST_S)
        return table_fail(packet->row, problem,
                          "the clock goes back by %g s; are two logs joined here?", -elapsed_s);
    /* Values fill the time since the last packet, unless some were lost or the stamp is stale. */
    double spacing_s = elapsed_s / packet->count, end = packet->time;
    if (fabs(elapsed_s - packet->count * stream->period_s) > stream->period_s / 2) {
        spacing_s = stream->period_s;
        end = fmax(end, stream->last_time + packet->count * spacing_s);
    }
    stream->last_time = end;
    for (int i = 0; i < packet->count; i++) {
        struct spooled_sample next = spooled_blank(end - (packet->count - 1 - i) * spacing_s);
        double *value = &next.sample.value[channel];
        if (table_number(packet->row, CELL_PAYLOAD + i, value, problem) != 0)
            return -1;
        if (channel == CHANNEL_BVP) { /* less light comes back as the blood arrives */
            next.raw[channel] = *value;
            *value = -*value;
        }
        if (input_add(log->input, &next, packet->row, problem) != 0)
            return -1;
    }
    return 0;
}

/* The name of a marker packet, or NULL. */
static const char *marker_name(const struct packet *packet)
{
    const struct table *row = packet->row;
    if (text_matches(packet->tag, "UN")) { /* the computer's time, then the note */
        bool dated = !isnan(date_parse(table_text(row, CELL_PAYLOAD), DATE_UTC));
        const char *note = table_text(row, CELL_PAYLOAD + dated);
        return *note ? note : "note";
    }
    if (!text_matches(packet->tag, "LM"))
        return NULL;
    for (int i = CELL_PAYLOAD; i + 1 < table_cell_count(row); i += 2)
        if (text_matches(table_text(row, i), "LD"))
            return table_text(row, i + 1);
    return "marker";
}

static int take_packet(struct log *log, const struct packet *packet, struct problem *problem)
{
    if (packet->stream < 0) {
        const char *name = marker_name(packet);
        return name ? input_mark(log->input, packet->time, name, NAN, packet->row, problem) : 0;
    }
    enum channel channel = packet->stream == STREAM_SKIN ? CHANNEL_SC : CHANNEL_BVP;
    bool wanted = channel == CHANNEL_SC ? json_object_get(log->input->channels, "sc") != NULL
                                        : packet->stream == log->pulse;
    return wanted && packet->count > 0 ? add_values(log, packet, channel, problem) : 0;
}

int emotibit_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct log log = {.input = input, .pulse = -1};
    if (read_packets(path, &log, survey_packet, problem) != 0 ||
        choose_streams(&log, path, problem) != 0 ||
        read_packets(path, &log, take_packet, problem) != 0)
        return -1;
    if (log.cut_short)
        recording_warn(&input->options, "the last line is cut short, and was left out");
    return 0;
}
