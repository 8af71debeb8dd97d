#include "tools/affectlab/signals/play.h"

#include <math.h>
#include <stdlib.h>

#include "proto/files/recording.h"
#include "tools/command/command.h"

static int play_samples(struct play *play, struct recording *recording, struct problem *problem)
{
    if (play->needs_pulse && !recording_has(recording, CHANNEL_BVP))
        return table_fail(recording_table(recording), problem, "there is no 'bvp' column");
    struct sample sample;
    int status = recording_next(recording, &sample, problem);
    if (status > 0)
        play->on_header(play);
    for (; status > 0 && !ferror(stdout); status = recording_next(recording, &sample, problem))
        body_push(play->body, &sample, play->on_update, play);
    return status;
}

int play_recording(struct play *play, const char *path)
{
    struct problem problem;
    struct recording *recording = recording_open(path, &problem);
    if (!recording)
        return command_fail(&problem);
    play->out.file = stdout;
    play->body = body_create();
    body_keep(play->body, play->window_s);
    int status = play_samples(play, recording, &problem);
    body_destroy(play->body);
    recording_close(recording);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

void play_put_time(struct play *play, double time)
{
    table_put_number(&play->out, round(time * 1e6) / 1e6);
}
