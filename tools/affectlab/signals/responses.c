#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void print_header(struct play *play)
{
    static const char *const names[] = {"onset", "peak", "amplitude", "reported"};
    table_put_names(&play->out, names, COUNT_OF(names));
    table_end_row(&play->out);
}

static void print_response(void *context, const struct body_update *update)
{
    struct play *play = context;
    if (!update->response)
        return;
    play_put_time(play, update->response->onset_time);
    play_put_time(play, update->response->peak_time);
    table_put_rounded(&play->out, update->response->amplitude_us, 6);
    play_put_time(play, update->sample.time);
    table_end_row(&play->out);
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.on_header = print_header, .on_update = print_response};
    return play_recording(&play, operands[0]);
}

const struct command responses_command = {
    .name = "responses",
    .operands = "REC.csv",
    .summary = "print the skin conductance responses of a recording as CSV",
    .options = recording_option_table,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
