#include "daemon/lsl/outlet.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"

#define BUFFERED_S 360 /* for each listener that falls behind; liblsl's own default */
#define DRAIN_US 100000
#define LABEL_SIZE (NAME_SIZE + 16)

const char *const outlet_kind_names[OUTLET_KIND_COUNT] = {"signals", "estimates", "camera",
                                                          "markers"};

struct column {
    const char *label, *type, *unit;
};

static const struct column signal_columns[] = {
    [CHANNEL_BVP] = {"bvp", "PPG", "arbitrary"},
    [CHANNEL_SC] = {"sc", "EDA", "microsiemens"},
    [CHANNEL_EMG_SMILE] = {"emg_smile", "EMG", "millivolts"},
    [CHANNEL_EMG_FROWN] = {"emg_frown", "EMG", "millivolts"},
    {"heart_rate", "HR", "bpm"},
    {"quality", "Quality", "normalized"},
};

/* Each label follows a state's name. */
static const struct column estimate_columns[CHANNELS_PER_ESTIMATE] = {
    {"", "Estimate", "normalized"},
    {"_body_part", "Estimate", "logit"},
    {"_camera_part", "Estimate", "logit"},
};

/* After a channel for each control. */
static const struct column camera_columns[] = {{"state", "State", "code"}};

static const struct column marker_columns[] = {{"marker", "Marker", ""}};

static const struct {
    const char *type;
    const struct column *columns;
    size_t count;
} kinds[OUTLET_KIND_COUNT] = {
    [OUTLET_SIGNALS] = {"Physio", signal_columns, COUNT_OF(signal_columns)},
    [OUTLET_ESTIMATES] = {"Affect", estimate_columns, COUNT_OF(estimate_columns)},
    [OUTLET_CAMERA] = {"Control", camera_columns, COUNT_OF(camera_columns)},
    [OUTLET_MARKERS] = {"Markers", marker_columns, COUNT_OF(marker_columns)},
};

void outlet_values(enum outlet_kind kind, const struct update *update,
                   double values[OUTLET_CHANNELS_MOST])
{
    if (kind == OUTLET_SIGNALS) {
        memcpy(values, update->body->sample.value, WAVEFORM_COUNT * sizeof *values);
        values[WAVEFORM_COUNT] = update->body->heart_rate_bpm;
        values[WAVEFORM_COUNT + 1] = update->body->quality.score;
    } else if (kind == OUTLET_CAMERA) {
        memcpy(values, update->camera.value, sizeof update->camera.value);
        values[update->camera.count] = update->state;
    } else {
        for (size_t i = 0; i < update->estimate_count; i++) {
            *values++ = update->estimates[i].value;
            *values++ = update->estimates[i].body_part;
            *values++ = update->estimates[i].camera_part;
        }
    }
}

static unsigned long add_name(unsigned long sum, const char *name)
{
    return crc32(sum, (const Bytef *)name, (uInt)strlen(name) + 1);
}

unsigned long outlet_layout(enum outlet_kind kind, const struct update *update)
{
    unsigned long sum = 0, paper_sum = 0;
    for (size_t i = 0; kind == OUTLET_ESTIMATES && i < update->estimate_count; i++)
        sum = add_name(sum, update->estimates[i].state);
    for (size_t i = 0; kind == OUTLET_CAMERA && i < update->camera.count; i++)
        sum = add_name(sum, update->camera.names[i]);
    for (size_t i = 0; kind == OUTLET_CAMERA && i < AXIS_COUNT; i++)
        paper_sum = add_name(paper_sum, axis_names[i]);
    return sum ^ paper_sum;
}

static void add_channel(lsl_xml_ptr channels, const char *stem, const struct column *column)
{
    char label[LABEL_SIZE];
    snprintf(label, sizeof label, "%s%s", stem, column->label);
    lsl_xml_ptr channel = lsl.append_child(channels, "channel");
    lsl.append_child_value(channel, "label", label);
    lsl.append_child_value(channel, "type", column->type);
    lsl.append_child_value(channel, "unit", column->unit);
}

static void add_channels(lsl_xml_ptr channels, enum outlet_kind kind, const char *stem)
{
    for (size_t i = 0; i < kinds[kind].count; i++)
        add_channel(channels, stem, &kinds[kind].columns[i]);
}

static void add_control(lsl_xml_ptr channels, const char *name)
{
    int axis = name_find(name, axis_names, AXIS_COUNT);
    add_channel(channels, name,
                &(struct column){"", axis < 0 ? "Control" : "Camera",
                                 axis == AXIS_COHERENCE ? "normalized" : "game units"});
}

static void add_description(lsl_xml_ptr description, enum outlet_kind kind,
                            const struct station_config *config, const struct update *update)
{
    lsl_xml_ptr channels = lsl.append_child(description, "channels");
    for (size_t i = 0; kind == OUTLET_CAMERA && i < update->camera.count; i++)
        add_control(channels, update->camera.names[i]);
    if (kind != OUTLET_ESTIMATES)
        add_channels(channels, kind, "");
    for (size_t i = 0; kind == OUTLET_ESTIMATES && i < update->estimate_count; i++)
        add_channels(channels, kind, update->estimates[i].state);

    lsl_xml_ptr acquisition = lsl.append_child(description, "acquisition");
    lsl.append_child_value(acquisition, "manufacturer", "affectd");
    lsl.append_child_value(acquisition, "model", source_settings_driver(config->source));
    lsl.append_child_value(acquisition, "version", affectd_version);
    lsl.append_child_value(acquisition, "station", config->name);
    lsl.append_child_value(acquisition, "simulated",
                           source_settings_simulated(config->source) ? "yes" : "no");
}

static char *stream_name(enum outlet_kind kind, const struct station_config *config)
{
    return text_format("affectd-%s-%s", config->name, outlet_kind_names[kind]);
}

/* A recorder joins streams that have one id, so other channels need another id. */
static char *source_id(const char *name, enum outlet_kind kind, const struct update *update)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    unsigned long layout = outlet_layout(kind, update);
    return layout ? text_format("%s-%08lx@%s", name, layout, host)
                  : text_format("%s@%s", name, host);
}

lsl_outlet outlet_open(enum outlet_kind kind, const struct station_config *config,
                       const struct update *update)
{
    bool markers = kind == OUTLET_MARKERS;
    size_t count = kinds[kind].count * (kind == OUTLET_ESTIMATES ? update->estimate_count : 1) +
                   (kind == OUTLET_CAMERA ? update->camera.count : 0);
    char *name = stream_name(kind, config), *id = source_id(name, kind, update);
    lsl_streaminfo info = lsl.create_streaminfo(name, kinds[kind].type, (int32_t)count,
                                                markers ? LSL_IRREGULAR_RATE : GRID_RATE_HZ,
                                                markers ? cft_string : cft_double64, id);
    free(name);
    free(id);
    if (!info)
        return NULL;
    add_description(lsl.get_desc(info), kind, config, update);
    lsl_outlet outlet = lsl.create_outlet(info, 0, BUFFERED_S);
    lsl.destroy_streaminfo(info);
    return outlet;
}

/* liblsl drops what it has not yet sent, and the last marker is often the one that matters. */
static void drain_and_destroy(uv_work_t *work)
{
    if (lsl.have_consumers(work->data))
        usleep(DRAIN_US);
    lsl.destroy_outlet(work->data);
}

static void free_work(uv_work_t *work, int status)
{
    (void)status;
    free(work);
}

void outlet_close(uv_loop_t *loop, lsl_outlet outlet)
{
    uv_work_t *work = allocate(1, sizeof *work);
    work->data = outlet;
    uv_queue_work(loop, work, drain_and_destroy, free_work);
}

json_t *outlet_describe(lsl_outlet outlet, enum outlet_kind kind,
                        const struct station_config *config)
{
    char *name = stream_name(kind, config);
    json_t *description = json_pack("{ss sb}", "name", name, "heard", lsl.have_consumers(outlet));
    free(name);
    return description;
}
