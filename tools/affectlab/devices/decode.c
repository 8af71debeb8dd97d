/* affectlab decode: a capture of raw bytes, through its driver and the clock, as a recording. */
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/ports/playback.h"
#include "model/base/memory.h"
#include "proto/files/recording.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"

static char **assignments;
static int as_json;

static const struct poptOption options[] = {
    {"set", 0, POPT_ARG_ARGV, &assignments, 0, "replace the driver or one of its keys",
     "KEY=VALUE"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the rate, the counts and the gaps instead"},
    POPT_TABLEEND,
};

/* NULL after an assignment with no '='. */
static json_t *read_changes(void)
{
    json_t *changes = json_object();
    for (char **text = assignments; text && *text; text++) {
        char *equals = strchr(*text, '=');
        if (!equals ||
            json_object_setn_new(changes, *text, equals - *text, json_text(equals + 1))) {
            json_decref(changes);
            return NULL;
        }
    }
    return changes;
}

static int write_recording(struct playback *playback, struct problem *problem)
{
    bool channels[CHANNEL_COUNT];
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        channels[channel] = playback_has(playback, channel);
    struct table_writer writer = {stdout};
    recording_write_header(&writer, channels);
    struct reading reading;
    struct gap gap;
    int status;
    while ((status = playback_next(playback, &reading, &gap, problem)) > 0)
        recording_write_sample(&writer, channels, &reading.sample);
    return status;
}

static int write_summary(struct playback *playback, struct problem *problem)
{
    json_t *gaps = json_array();
    json_int_t samples = 0;
    struct reading reading;
    struct gap gap;
    int status;
    for (; (status = playback_next(playback, &reading, &gap, problem)) > 0; samples++)
        if (gap.reason)
            json_array_append_new(gaps, json_pack("{sf sf sI ss}", "start_time", gap.start,
                                                  "end_time", gap.end, "lost_samples",
                                                  (json_int_t)gap.lost, "reason", gap.reason));
    json_t *summary = json_pack("{sI so}", "samples", samples, "gaps", gaps);
    playback_describe(playback, summary);
    if (status == 0)
        command_print_json(summary);
    else
        json_decref(summary);
    return status;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    json_t *changes = read_changes();
    if (!changes)
        return command_misuse("--set takes KEY=VALUE, such as driver=lines");
    struct problem problem;
    struct playback *playback = playback_open(operands[0], changes, NULL, &problem);
    json_decref(changes);
    int status = playback ? (as_json ? write_summary : write_recording)(playback, &problem) : -1;
    playback_close(playback);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

const struct command decode_command = {
    "decode", "CAPTURE", "turn a capture of a sensor's raw bytes into a recording", options, 1,
    1,        run,
};
