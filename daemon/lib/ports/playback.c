#include "daemon/lib/ports/playback.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/lib/ports/plugin.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/capture.h"
#include "proto/files/recording.h"
#include "proto/files/value_check.h"

#define GAP_SHORTEST_S 0.05
#define BEAT_GAP_SHORTEST_S 3.0
#define VALUES_CHECKED_S 60.0
#define WAKES_MOST 64 /* between two reads; a handshake that nobody answers asks without end */

/* One reading of the file, from beginning to end. */
struct pass {
    const char *path;

    const struct recording_options *options;
    struct recording *recording;
    struct value_check values;
    bool values_checked;
    double first_time;
    double last_time, usual_interval_s; /* NaN until known */

    struct capture *capture;
    struct decoder *decoder;
    enum framing framing;
    bool invert; /* as the captured sensor's config said */
    bool started, ended;
};

struct playback {
    char *path;
    json_t *changes;
    struct recording_options options; /* with texts of its own */
    struct pass pass;
    bool loops;
    double shift_s, last_time, last_interval_s;
};

/* A capture comes from someone else, so it may name only an installed driver, never a path. */
static int require_installed(const char *driver, struct problem *problem)
{
    size_t count;
    char **names = plugin_names(&count);
    int index =
        name_choose("driver", driver ? driver : "", (const char *const *)names, count, problem);
    plugin_names_free(names);
    return index;
}

static struct source_settings *captured_settings(const struct pass *pass, json_t *changes,
                                                 struct problem *problem)
{
    const json_t *source = capture_source(pass->capture);
    const char *captured = json_string_value(json_object_get(source, "driver"));
    const char *driver = json_string_value(json_object_get(changes, "driver"));
    if (!driver && require_installed(captured, problem) < 0) {
        problem_prefix(problem, "%s:1: ", pass->path);
        return NULL;
    }
    json_t *keys = json_object();
    if (!driver || strchr(driver, '/') || (captured && strcmp(driver, captured) == 0))
        json_object_update(keys, json_object_get(source, "settings"));
    if (json_object_get(source, "framing"))
        json_object_set(keys, "framing", json_object_get(source, "framing"));
    json_object_update(keys, changes);
    json_object_del(keys, "driver");
    struct source_settings *settings =
        source_settings_make(pass->path, driver ? driver : captured, "/", keys, problem);
    json_decref(keys);
    return settings;
}

static int open_capture(struct pass *pass, json_t *changes, struct problem *problem)
{
    pass->capture = capture_open(pass->path, problem);
    struct source_settings *settings =
        pass->capture ? captured_settings(pass, changes, problem) : NULL;
    if (!settings)
        return -1;
    if (settings->plugin) {
        pass->framing = source_port_settings(settings).framing;
        pass->invert = settings->choice.invert;
        pass->decoder = decoder_create(settings->plugin, settings->values, NULL, NULL);
    } else {
        problem_set(problem, "%s:1: %s decodes no bytes", pass->path, settings->driver);
    }
    source_settings_free(settings);
    return pass->decoder ? 0 : -1;
}

static int open_file(struct pass *pass, json_t *changes, struct problem *problem)
{
    /* A pipe or a device would keep every station waiting. */
    struct stat status;
    if (stat(pass->path, &status) == 0 && !S_ISREG(status.st_mode))
        return problem_set(problem, "%s: not an ordinary file", pass->path);
    if (capture_recognise(pass->path))
        return open_capture(pass, changes, problem);
    pass->recording = recording_open(pass->path, pass->options, problem);
    return pass->recording ? 0 : -1;
}

static void check_values(struct pass *pass, const struct sample *sample)
{
    if (pass->values_checked)
        return;
    if (sample) {
        pass->first_time = isnan(pass->last_time) ? sample->time : pass->first_time;
        value_check_add(&pass->values, sample);
    }
    pass->values_checked = !sample || sample->time > pass->first_time + VALUES_CHECKED_S;
    if (pass->values_checked)
        value_check_warn(&pass->values, pass->options);
}

static double shortest_gap_s(const struct recording *recording)
{
    for (int channel = 0; channel < WAVEFORM_COUNT; channel++)
        if (recording_column(recording, channel))
            return GAP_SHORTEST_S;
    return BEAT_GAP_SHORTEST_S;
}

static int next_row(struct pass *pass, struct reading *reading, struct gap *gap,
                    struct problem *problem)
{
    struct recording_row row;
    int status = recording_next(pass->recording, &row, problem);
    check_values(pass, status > 0 ? &row.sample : NULL);
    if (status <= 0)
        return status;
    reading->sample = row.sample;
    double time = reading->sample.time, interval_s = time - pass->last_time;
    double usual_s = pass->usual_interval_s;
    reading->arrival = time;
    memcpy(reading->raw, row.raw, sizeof row.raw);
    *gap = (struct gap){0};
    if (interval_s > 1.9 * usual_s && interval_s > shortest_gap_s(pass->recording))
        *gap = (struct gap){pass->last_time, time, lround(fmin(interval_s / usual_s, 1e15)) - 1,
                            "missing from the recording"};
    pass->usual_interval_s =
        isnan(usual_s) ? interval_s : usual_s + (fmin(interval_s, 4 * usual_s) - usual_s) / 64;
    pass->last_time = time;
    return 1;
}

static int decode_chunk(struct pass *pass, struct problem *problem)
{
    struct decoder *decoder = pass->decoder;
    struct capture_chunk chunk;
    int status = capture_next(pass->capture, &chunk, problem);
    if (status <= 0) {
        decoder_stop(decoder, "end");
        pass->ended = true;
        return status;
    }
    for (int i = 0; i < WAKES_MOST && decoder_due(decoder) <= chunk.time; i++)
        decoder_wake(decoder, decoder_due(decoder));
    bool reopened = chunk.size == 0;
    if (reopened && pass->started)
        decoder_stop(decoder, "reopened");
    if (reopened)
        decoder_start(decoder, pass->framing, chunk.time);
    else if (!pass->started)
        decoder_join(decoder, pass->framing);
    pass->started = true;
    if (!chunk.written && !reopened)
        decoder_feed(decoder, chunk.bytes, chunk.size, chunk.time);
    return 0;
}

static int next_reading(struct pass *pass, struct reading *reading, struct gap *gap,
                        struct problem *problem)
{
    if (pass->recording)
        return next_row(pass, reading, gap, problem);
    const struct decoded *decoded;
    while (!(decoded = decoder_next(pass->decoder)) && !pass->ended)
        if (decode_chunk(pass, problem) < 0)
            return -1;
    if (decoded) {
        *reading = decoded->reading;
        *gap = decoded->gap;
        signal_choice_apply((struct signal_choice){.invert = pass->invert}, reading);
        return 1;
    }
    const struct decoder_counts *counts = decoder_counts(pass->decoder);
    const char *failure = decoder_failure(pass->decoder);
    if (counts->samples > 0)
        return 0;
    return problem_set(problem, "%s: no sample in %ld bytes: %s", pass->path, counts->bytes,
                       failure ? failure : "the driver or the baud rate may be wrong");
}

static void close_pass(struct pass *pass)
{
    recording_close(pass->recording);
    capture_close(pass->capture);
    if (pass->decoder)
        decoder_destroy(pass->decoder);
}

static int begin_pass(struct playback *playback, struct problem *problem)
{
    close_pass(&playback->pass);
    playback->pass = (struct pass){playback->path, &playback->options, .last_time = NAN,
                                   .usual_interval_s = NAN};
    return open_file(&playback->pass, playback->changes, problem);
}

struct playback *playback_open(const char *path, json_t *changes,
                               const struct recording_options *options, struct problem *problem)
{
    struct playback *playback = allocate(1, sizeof *playback);
    playback->path = text_copy(path);
    playback->changes = json_incref(changes);
    playback->last_time = NAN;
    if (options) {
        playback->options = *options;
        playback->options.time_unit = text_copy(options->time_unit);
        playback->options.sc_unit = text_copy(options->sc_unit);
        playback->options.context = playback->path;
        for (int role = 0; role < ROLE_COUNT; role++)
            playback->options.chosen[role] = text_copy(options->chosen[role]);
    }
    if (begin_pass(playback, problem) == 0)
        return playback;
    playback_close(playback);
    return NULL;
}

void playback_close(struct playback *playback)
{
    if (!playback)
        return;
    close_pass(&playback->pass);
    json_decref(playback->changes);
    free((char *)playback->options.time_unit);
    free((char *)playback->options.sc_unit);
    for (int role = 0; role < ROLE_COUNT; role++)
        free((char *)playback->options.chosen[role]);
    free(playback->path);
    free(playback);
}

void playback_loop(struct playback *playback)
{
    playback->loops = true;
}

bool playback_has(const struct playback *playback, enum channel channel)
{
    const struct pass *pass = &playback->pass;
    return pass->decoder ? decoder_has(pass->decoder, channel)
                         : pass->recording && recording_column(pass->recording, channel);
}

int playback_next(struct playback *playback, struct reading *reading, struct gap *gap,
                  struct problem *problem)
{
    int status = next_reading(&playback->pass, reading, gap, problem);
    bool again = status == 0 && playback->loops;
    if (again) {
        playback->options.warn = NULL; /* all has been said once */
        status = begin_pass(playback, problem) < 0
                     ? -1
                     : next_reading(&playback->pass, reading, gap, problem);
    }
    if (status <= 0)
        return status;
    if (again) {
        double step_s = playback->last_interval_s > 0 ? playback->last_interval_s : 1;
        playback->shift_s = playback->last_time + step_s - reading->sample.time;
    }
    reading->sample.time += playback->shift_s;
    reading->arrival += playback->shift_s;
    gap->start += playback->shift_s;
    gap->end += playback->shift_s;
    playback->last_interval_s = reading->sample.time - playback->last_time;
    playback->last_time = reading->sample.time;
    return 1;
}

void playback_describe(const struct playback *playback, json_t *description)
{
    if (playback->pass.decoder) {
        decoder_describe(playback->pass.decoder, description);
        return;
    }
    json_t *channels = json_array();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (playback_has(playback, channel))
            json_array_append_new(
                channels, channel_describe(channel, NULL, 1 / playback->pass.usual_interval_s));
    json_object_set_new(description, "channels", channels);
}
