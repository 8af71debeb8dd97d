/* A recording or a capture, once or in a loop. */
#include "daemon/lib/os/log.h"
#include "daemon/lib/ports/playback.h"
#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/pacer.h"

struct replay {
    struct pacer pacer;
    struct playback *playback; /* NULL if the file has gone since the config was read */
    struct problem failure;
};

static int next(struct pacer *pacer, struct reading *reading, struct gap *gap,
                struct problem *problem)
{
    struct replay *replay = (struct replay *)pacer;
    if (!replay->playback)
        return problem_set(problem, "%s", replay->failure.text);
    return playback_next(replay->playback, reading, gap, problem);
}

static void log_doubt(void *path, const char *text)
{
    log_warning("%s: %s", (const char *)path, text);
}

static void open_replay(struct source *source, uv_loop_t *loop,
                        const struct source_settings *settings)
{
    struct replay *replay = (struct replay *)source;
    struct recording_options options = source_recording_options(settings);
    options.warn = log_doubt;
    replay->playback = playback_open(settings->port, NULL, &options, &replay->failure);
    if (replay->playback && source_number(settings, "loop") != 0)
        playback_loop(replay->playback);
    replay->pacer.next = next;
    replay->pacer.speed = source_speed(settings);
    pacer_start(&replay->pacer, loop);
}

static void close_replay(struct source *source)
{
    struct replay *replay = (struct replay *)source;
    playback_close(replay->playback);
    replay->playback = NULL;
    pacer_close(&replay->pacer);
}

static void describe(const struct source *source, json_t *description)
{
    const struct replay *replay = (const struct replay *)source;
    if (replay->playback)
        playback_describe(replay->playback, description);
}

const struct source_kind replay_kind = {
    .name = "replay",
    .size = sizeof(struct replay),
    .open = open_replay,
    .close = close_replay,
    .time_at = pacer_time_at,
    .next_time = pacer_next_time,
    .describe = describe,
};
