/* XDF, as LabRecorder writes it: chunks that hold the headers, samples and clock offsets of LSL
 * streams. It is read three times: for the streams, for their stamps, and for their values. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "tools/affectlab/input/reader.h"
#include "tools/affectlab/input/xdf_clock.h"
#include "tools/affectlab/input/xdf_header.h"

#define MAGIC "XDF:"
#define BOUNDARY "\x43\xa5\x46\xdc\xcb\xf5\x41\x0f\xb3\x0e\xd5\x46\x73\x83\xcb\xe4"
#define STREAMS_MOST 256
#define RESETS_MOST 1000
#define RELEASE_BYTES (16 << 20)
#define SMOOTHING_BREAK_S 0.5

enum {
    TAG_STREAM_HEADER = 2,
    TAG_SAMPLES,
    TAG_CLOCK_OFFSET,
    TAG_BOUNDARY,
    TAG_STREAM_FOOTER
};

static const size_t value_sizes[XDF_FORMAT_COUNT] = {0, 1, 2, 4, 8, 4, 8};

struct stream {
    uint32_t id;
    struct xdf_header header;
    struct clock_offset *offsets;
    size_t offset_count, offset_capacity;
    bool has_samples, has_footer;

    bool wanted, gives_markers;
    int source[CHANNEL_COUNT]; /* one of its channels, or -1 */
    double *stamps;
    size_t stamp_count, stamp_capacity, given;
    bool stamped_on_arrival;
    double last_time;
};

struct xdf {
    struct input_file *input;
    const uint8_t *bytes;
    size_t size;
    struct stream streams[STREAMS_MOST];
    size_t stream_count;
    struct unit units[CHANNEL_COUNT];
    size_t damaged_at; /* the first place, or 0 */
    bool cut_short;
};

/* Reading past the end gives zeros, and sets `failed`. */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static const uint8_t *take(struct cursor *cursor, uint64_t size)
{
    cursor->failed |= size > (uint64_t)(cursor->end - cursor->at);
    const uint8_t *start = cursor->at;
    cursor->at = cursor->failed ? cursor->end : start + size;
    return cursor->failed ? NULL : start;
}

static uint64_t take_integer(struct cursor *cursor, size_t size)
{
    const uint8_t *bytes = take(cursor, size);
    uint64_t value = 0;
    while (bytes && size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static uint64_t take_length(struct cursor *cursor)
{
    size_t size = take_integer(cursor, 1);
    cursor->failed |= size != 1 && size != 4 && size != 8;
    return take_integer(cursor, size);
}

static double take_value(struct cursor *cursor, enum xdf_format format)
{
    uint64_t bits = take_integer(cursor, value_sizes[format]);
    uint32_t low = (uint32_t)bits;
    float single;
    double value;
    memcpy(&single, &low, sizeof single);
    memcpy(&value, &bits, sizeof value);
    if (format >= XDF_FLOAT32)
        return format == XDF_FLOAT32 ? single : value;
    uint64_t sign = (uint64_t)1 << (8 * value_sizes[format] - 1);
    return (double)(int64_t)((bits ^ sign) - sign);
}

static struct stream *find_stream(struct xdf *xdf, uint32_t id)
{
    for (size_t i = 0; i < xdf->stream_count; i++)
        if (xdf->streams[i].id == id)
            return &xdf->streams[i];
    return NULL;
}

static void note_damage(struct xdf *xdf, const uint8_t *at)
{
    if (!xdf->damaged_at)
        xdf->damaged_at = (size_t)(at - xdf->bytes);
}

typedef int chunk_handler(struct xdf *xdf, unsigned tag, uint32_t id, struct cursor *chunk,
                          struct problem *problem);

static int walk_chunks(struct xdf *xdf, chunk_handler *handle, struct problem *problem)
{
    struct cursor file = {xdf->bytes + strlen(MAGIC), xdf->bytes + xdf->size};
    for (size_t released = 0; file.at < file.end;) {
        const uint8_t *start = file.at;
        uint64_t size = take_length(&file);
        struct cursor chunk = {file.at, file.end};
        if (size >= 2 && take(&file, size)) {
            chunk.end = file.at;
        } else {
            const uint8_t *boundary =
                memmem(start, (size_t)(file.end - start), BOUNDARY, strlen(BOUNDARY));
            file = (struct cursor){boundary ? boundary + strlen(BOUNDARY) : file.end, file.end};
            xdf->cut_short |= !boundary;
            if (boundary) {
                note_damage(xdf, start);
                continue;
            }
        }
        unsigned tag = (unsigned)take_integer(&chunk, 2);
        uint32_t id = (uint32_t)take_integer(&chunk, 4);
        bool usable =
            !chunk.failed && (tag == TAG_SAMPLES || !xdf->cut_short || file.at < file.end);
        if (usable && handle(xdf, tag, id, &chunk, problem) != 0)
            return problem_prefix(problem, "%s: byte %td: ", xdf->input->path, start - xdf->bytes);
        for (; (size_t)(file.at - xdf->bytes) - released > RELEASE_BYTES; released += RELEASE_BYTES)
            madvise((void *)(xdf->bytes + released), RELEASE_BYTES, MADV_DONTNEED);
    }
    return 0;
}

static int survey_chunk(struct xdf *xdf, unsigned tag, uint32_t id, struct cursor *chunk,
                        struct problem *problem)
{
    struct stream *stream = find_stream(xdf, id);
    if (tag == TAG_STREAM_HEADER && !stream) {
        if (xdf->stream_count == STREAMS_MOST)
            return problem_set(problem, "over the limit of %d streams", STREAMS_MOST);
        stream = &xdf->streams[xdf->stream_count++];
        stream->id = id;
        return xdf_header_parse((const char *)chunk->at, (size_t)(chunk->end - chunk->at),
                                &stream->header, problem);
    }
    if (!stream)
        return 0;
    stream->has_footer |= tag == TAG_STREAM_FOOTER;
    stream->has_samples |=
        tag == TAG_SAMPLES && take_length(chunk) > 0 && stream->header.channel_count;
    if (tag != TAG_CLOCK_OFFSET)
        return 0;
    struct clock_offset offset;
    offset.time = take_value(chunk, XDF_DOUBLE64);
    offset.offset = take_value(chunk, XDF_DOUBLE64);
    if (chunk->failed || !(fabs(offset.time) + fabs(offset.offset) < RECORDING_TIME_MOST_S))
        return 0;
    stream->offsets =
        reserve(stream->offsets, &stream->offset_capacity, stream->offset_count + 1, sizeof offset);
    stream->offsets[stream->offset_count++] = offset;
    return 0;
}

static bool is_of_markers(const struct stream *stream)
{
    return stream->header.format == XDF_STRING ||
           (stream->header.rate_hz == 0 &&
            text_matches(stream->header.type, "@(marker|event)?(s)"));
}

static int choose_markers(struct xdf *xdf, struct problem *problem)
{
    const char *chosen = xdf->input->options.chosen[ROLE_MARKER];
    bool found = !chosen || recording_declines(&xdf->input->options, ROLE_MARKER);
    problem_set(problem, "--marker '%.64s': no such stream of markers", chosen ? chosen : "");
    for (size_t i = 0; i < xdf->stream_count; i++) {
        struct stream *stream = &xdf->streams[i];
        if (!is_of_markers(stream) || !stream->header.channel_count)
            continue;
        stream->wanted = stream->gives_markers =
            !chosen || !strcasecmp(chosen, stream->header.name);
        found |= stream->wanted;
        struct problem so_far = *problem;
        problem_set(problem, "%s; there is '%s'", so_far.text, stream->header.name);
    }
    return found ? 0 : -1;
}

/* One column for each channel of each stream of numbers that has samples. */
struct catalogue {
    struct column columns[XDF_CHANNELS_MOST];
    struct stream *streams[XDF_CHANNELS_MOST];
    int channels[XDF_CHANNELS_MOST], count;
};

static int list_channels(struct xdf *xdf, struct catalogue *catalogue, struct problem *problem)
{
    for (struct stream *stream = xdf->streams; stream < xdf->streams + xdf->stream_count;
         stream++) {
        struct xdf_header *header = &stream->header;
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            stream->source[channel] = -1;
        for (size_t i = 0;
             i < header->channel_count && stream->has_samples && !is_of_markers(stream); i++) {
            struct xdf_channel *channel = &header->channels[i];
            if (catalogue->count == XDF_CHANNELS_MOST)
                return problem_set(problem, "over the limit of %d channels", XDF_CHANNELS_MOST);
            if (!*channel->label && header->channel_count == 1)
                memcpy(channel->label, header->name, sizeof channel->label);
            else if (!*channel->label)
                snprintf(channel->label, sizeof channel->label, "%zu", i + 1);
            catalogue->streams[catalogue->count] = stream;
            catalogue->channels[catalogue->count] = (int)i;
            catalogue->columns[catalogue->count++] =
                (struct column){channel->label, channel->unit, header->name,
                                *channel->type ? channel->type : header->type};
        }
    }
    return catalogue->count ? 0 : problem_set(problem, "no stream of numbers has any samples");
}

static int choose_signals(struct xdf *xdf, struct catalogue *catalogue, struct problem *problem)
{
    struct recording_options options = xdf->input->options;
    options.chosen[ROLE_TIME] = options.chosen[ROLE_MARKER] = "none";
    int assigned[ROLE_COUNT];
    if (list_channels(xdf, catalogue, problem) != 0 ||
        columns_assign(catalogue->columns, catalogue->count, &options, assigned, problem) != 0)
        return -1;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        int index = assigned[channel];
        if (index < 0)
            continue;
        const struct column *column = &catalogue->columns[index];
        if (column_unit(column, channel, &options, &xdf->units[channel], problem) != 0)
            return -1;
        catalogue->streams[index]->wanted = true;
        catalogue->streams[index]->source[channel] = catalogue->channels[index];
        char *source = text_format("%s/%s", column->stream, column->name);
        input_describe(xdf->input, channel, source);
        free(source);
    }
    return 0;
}

/* Moves past one sample, and gives its values. `*stamp` is left alone if it has none. */
static struct cursor take_sample(const struct xdf_header *header, struct cursor *chunk,
                                 double *stamp)
{
    uint64_t stamp_size = take_integer(chunk, 1);
    chunk->failed |= stamp_size != 0 && stamp_size != sizeof *stamp;
    if (stamp_size != 0)
        *stamp = take_value(chunk, XDF_DOUBLE64);
    chunk->failed |= !(fabs(*stamp) < RECORDING_TIME_MOST_S / 2);
    const uint8_t *start = chunk->at;
    take(chunk, header->channel_count * value_sizes[header->format]);
    for (size_t i = 0; header->format == XDF_STRING && i < header->channel_count && !chunk->failed;
         i++)
        take(chunk, take_length(chunk));
    return (struct cursor){start, chunk->at};
}

static int collect_stamps(struct xdf *xdf, unsigned tag, uint32_t id, struct cursor *chunk,
                          struct problem *problem)
{
    (void)problem;
    struct stream *stream = find_stream(xdf, id);
    if (tag != TAG_SAMPLES || !stream || !stream->wanted)
        return 0;
    const uint8_t *start = chunk->at;
    double period_s = stream->header.rate_hz > 1e-3 ? 1 / stream->header.rate_hz : 0;
    for (uint64_t left = take_length(chunk); left > 0; left--) {
        double stamp =
            (stream->stamp_count ? stream->stamps[stream->stamp_count - 1] : 0) + period_s;
        double expected = stamp;
        take_sample(&stream->header, chunk, &stamp);
        if (chunk->failed)
            break;
        /* Lost samples only lengthen a step. A short one shows that they came in bursts. */
        double early_s = expected - stamp;
        stream->stamped_on_arrival |= stream->stamp_count > 0 && period_s > 0 &&
                                      early_s > period_s / 2 && early_s < SMOOTHING_BREAK_S;
        stream->stamps =
            reserve(stream->stamps, &stream->stamp_capacity, stream->stamp_count + 1, sizeof stamp);
        stream->stamps[stream->stamp_count++] = stamp;
    }
    if (chunk->failed && chunk->end < xdf->bytes + xdf->size)
        note_damage(xdf, start);
    return 0;
}

static int add_marker(struct xdf *xdf, const struct stream *stream, double time,
                      struct cursor values, struct problem *problem)
{
    const struct xdf_header *header = &stream->header;
    if (header->format != XDF_STRING)
        return input_mark_bytes(xdf->input, time, header->name, strlen(header->name),
                                take_value(&values, header->format), problem);
    uint64_t size = take_length(&values);
    return input_mark_bytes(xdf->input, time, (const char *)values.at, size, NAN, problem);
}

static int add_sample(struct xdf *xdf, struct stream *stream, struct cursor values,
                      struct problem *problem)
{
    struct spooled_sample next = spooled_blank(stream->stamps[stream->given]);
    if (stream->stamped_on_arrival) {
        next.arrival = next.sample.time;
        next.sample.time =
            smoothed_stamp(stream->stamps, stream->stamp_count, stream->given, SMOOTHING_BREAK_S);
    }
    /* Samples that were pushed together may share a stamp. */
    if (stream->given > 0 && next.sample.time > stream->last_time - SMOOTHING_BREAK_S)
        next.sample.time = fmax(next.sample.time, stream->last_time + 2e-6);
    else if (stream->given > 0) {
        xdf->input->out_of_order++;
        return 0;
    }
    stream->last_time = next.sample.time;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (stream->source[channel] < 0)
            continue;
        struct cursor cell = values;
        take(&cell, (size_t)stream->source[channel] * value_sizes[stream->header.format]);
        next.sample.value[channel] = recording_value(take_value(&cell, stream->header.format));
        unit_convert(&xdf->units[channel], channel, &xdf->input->options,
                     &next.sample.value[channel], &next.raw[channel]);
    }
    return input_add(xdf->input, &next, NULL, problem);
}

static int add_values(struct xdf *xdf, unsigned tag, uint32_t id, struct cursor *chunk,
                      struct problem *problem)
{
    struct stream *stream = find_stream(xdf, id);
    if (tag != TAG_SAMPLES || !stream || !stream->wanted)
        return 0;
    for (uint64_t left = take_length(chunk); left > 0 && stream->given < stream->stamp_count;
         left--, stream->given++) {
        double stamp = 0;
        struct cursor values = take_sample(&stream->header, chunk, &stamp);
        if (chunk->failed)
            break;
        if ((stream->gives_markers
                 ? add_marker(xdf, stream, stream->stamps[stream->given], values, problem)
                 : add_sample(xdf, stream, values, problem)) != 0)
            return -1;
    }
    return 0;
}

static int correct_clocks(struct xdf *xdf, struct problem *problem)
{
    const struct recording_options *options = &xdf->input->options;
    bool closed = !xdf->cut_short;
    for (struct stream *stream = xdf->streams; stream < xdf->streams + xdf->stream_count;
         stream++) {
        closed &= stream->has_footer;
        if (!stream->wanted)
            continue;
        size_t resets = 0;
        for (size_t i = 1; i < stream->offset_count; i++)
            resets += stream->offsets[i].time < stream->offsets[i - 1].time;
        if (resets > RESETS_MOST)
            return problem_set(problem, "%s: over the limit of %d clock resets", xdf->input->path,
                               RESETS_MOST);
        xdf_clock_correct(stream->offsets, stream->offset_count, stream->stamps,
                          stream->stamp_count);
        if (stream->stamped_on_arrival && !stream->gives_markers)
            recording_warn(options,
                           "the stamps of '%s' come in bursts, so they tell arrival and "
                           "were smoothed",
                           stream->header.name);
    }
    if (xdf->damaged_at)
        recording_warn(options, "damaged at byte %zu; what could be read was kept",
                       xdf->damaged_at);
    if (!closed)
        recording_warn(options, "the file is cut short, as after a crash; what it holds was read");
    return 0;
}

static int read_mapped(struct xdf *xdf, struct problem *problem)
{
    if (walk_chunks(xdf, survey_chunk, problem) != 0)
        return -1;
    struct catalogue *catalogue = allocate(1, sizeof *catalogue);
    int result = choose_markers(xdf, problem) || choose_signals(xdf, catalogue, problem);
    free(catalogue);
    if (result != 0)
        return problem_prefix(problem, "%s: ", xdf->input->path);
    return walk_chunks(xdf, collect_stamps, problem) || correct_clocks(xdf, problem)
               ? -1
               : walk_chunks(xdf, add_values, problem);
}

int xdf_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct stat status = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return problem_set(problem, "%s: %s", path, strerror(errno));
    fstat(descriptor, &status);
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    struct xdf *xdf = allocate(1, sizeof *xdf);
    xdf->input = input;
    xdf->bytes = bytes;
    xdf->size = (size_t)status.st_size;
    int result =
        bytes != MAP_FAILED && xdf->size >= strlen(MAGIC) && !memcmp(bytes, MAGIC, strlen(MAGIC))
            ? read_mapped(xdf, problem)
            : problem_set(problem, "%s: not an XDF file", path);
    for (size_t i = 0; i < xdf->stream_count; i++) {
        free(xdf->streams[i].header.channels);
        free(xdf->streams[i].offsets);
        free(xdf->streams[i].stamps);
    }
    if (bytes != MAP_FAILED)
        munmap(bytes, xdf->size);
    free(xdf);
    return result;
}
