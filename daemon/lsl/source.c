/* An LSL stream as a station's source. */
#include <math.h>
#include <stdlib.h>

#include "daemon/lsl/inlet.h"
#include "daemon/lsl/source.h"
#include "proto/files/recording.h"
#include "proto/json/fields.h"

struct lsl_source {
    struct source source;
    struct inlet *inlet;
    uv_async_t news;
    struct stamps stamps;
    double scale[CHANNEL_COUNT];
    json_t *stream; /* as last connected; or NULL */
    long connections;
    bool closing;
};

static void deliver(void *context, const struct reading *timed, const struct gap *gap)
{
    struct lsl_source *source = context;
    struct reading reading = *timed;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        reading.sample.value[channel] =
            recording_value(reading.raw[channel] * source->scale[channel]);
    source_deliver(&source->source, &reading, gap);
}

static void free_source(uv_handle_t *handle)
{
    struct lsl_source *source = handle->data;
    stamps_release(&source->stamps);
    json_decref(source->stream);
    source_free(&source->source);
}

static void take_samples(struct lsl_source *source, const struct inlet_news *news)
{
    if (news->stream) {
        json_decref(source->stream);
        source->stream = json_incref(news->stream);
    }
    for (size_t i = 0; i < news->count; i++)
        source->connections += news->items[i].first;
    stamps_take(&source->stamps, news->items, news->count);
}

static void on_news(uv_async_t *handle)
{
    struct lsl_source *source = handle->data;
    struct inlet_news news = inlet_collect(source->inlet);
    if (!source->closing)
        take_samples(source, &news);
    if (!source->closing && news.reason.text[0]) {
        stamps_flush(&source->stamps);
        source_set_link(&source->source, false, news.reason.text);
    }
    free(news.items);
    json_decref(news.stream);
    if (news.finished) {
        inlet_free(source->inlet);
        uv_close((uv_handle_t *)handle, free_source);
    }
}

static void open_lsl(struct source *base, uv_loop_t *loop, const struct source_settings *settings)
{
    static const char *const scale_keys[WAVEFORM_COUNT] = {"bvp_scale", "sc_scale", "emg_scale",
                                                           "emg_scale"};
    struct lsl_source *source = (struct lsl_source *)base;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        source->scale[channel] =
            channel < WAVEFORM_COUNT ? source_number(settings, scale_keys[channel]) : 1;
    source->stamps = (struct stamps){(enum stamping)source_number(settings, "timestamps"),
                                     source_number(settings, "stall"),
                                     {source, deliver}};
    uv_async_init(loop, &source->news, on_news);
    source->news.data = source;
    source->inlet = inlet_start(settings, &source->news);
}

static void close_lsl(struct source *base)
{
    struct lsl_source *source = (struct lsl_source *)base;
    on_news(&source->news);
    stamps_flush(&source->stamps);
    source->closing = true;
    inlet_stop(source->inlet);
}

static double time_at(const struct source *base, double clock)
{
    return clock + stamps_lead(&((const struct lsl_source *)base)->stamps);
}

static void describe(const struct source *base, json_t *description)
{
    const struct lsl_source *source = (const struct lsl_source *)base;
    const struct stamps *stamps = &source->stamps;
    bool corrected = source->connections && stamps->stamping != STAMPING_ARRIVAL;
    json_object_set_new(description, "channels", json_array());
    json_object_update_new(description, json_deep_copy(source->stream));
    json_object_update_new(
        description,
        json_pack("{so so sI sI sI}", "rate",
                  json_measure(stamps->rate_hz > 0 ? stamps->rate_hz : NAN), "clock_offset",
                  json_measure(corrected ? stamps->offset_s : NAN), "lost_samples",
                  (json_int_t)stamps->lost_samples, "unordered_samples",
                  (json_int_t)stamps->unordered_samples, "reconnects",
                  (json_int_t)(source->connections ? source->connections - 1 : 0)));
}

const struct source_kind lsl_kind = {
    .name = "lsl",
    .size = sizeof(struct lsl_source),
    .open = open_lsl,
    .close = close_lsl,
    .time_at = time_at,
    .describe = describe,
};
