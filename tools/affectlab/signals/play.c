#include "tools/affectlab/signals/play.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/affectlab/signals/sources.h"
#include "tools/command/command.h"

static void on_update(void *context, const struct update *update)
{
    struct play *play = context;
    play->on_update(play, update->body);
}

int play_recording(struct play *play, const char *path)
{
    struct problem problem;
    if (input_check_options(&problem) != 0)
        return command_misuse("%s", problem.text);
    struct input_file *input = input_open(path, &problem);
    play->engine = input ? signals_engine(play->with_tension, &problem) : NULL;
    if (!play->engine) {
        input_close(input);
        return command_fail(&problem);
    }
    play->out.file = stdout;
    if (!body_keep(engine_body(play->engine), play->window_s))
        required(NULL);
    play->on_header(play);
    struct sample sample;
    int status = 0;
    while (!ferror(stdout) && (status = input_next(input, &sample, &problem)) > 0)
        engine_push(play->engine, &sample, on_update, play);
    engine_destroy(play->engine);
    input_close(input);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

void play_put_time(struct play *play, double time)
{
    table_put_number(&play->out, round(time * 1e6) / 1e6);
}
