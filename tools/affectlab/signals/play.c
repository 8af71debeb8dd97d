#include "tools/affectlab/signals/play.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/command/command.h"

int play_recording(struct play *play, const char *path)
{
    struct problem problem;
    if (input_check_options(&problem) != 0)
        return command_misuse("%s", problem.text);
    struct input_file *input = input_open(path, &problem);
    if (!input)
        return command_fail(&problem);
    play->out.file = stdout;
    play->body = required(body_create());
    body_keep(play->body, play->window_s);
    play->on_header(play);
    struct sample sample;
    int status = 0;
    while (!ferror(stdout) && (status = input_next(input, &sample, &problem)) > 0)
        body_push(play->body, &sample, play->on_update, play);
    body_destroy(play->body);
    input_close(input);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

void play_put_time(struct play *play, double time)
{
    table_put_number(&play->out, round(time * 1e6) / 1e6);
}
