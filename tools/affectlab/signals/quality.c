#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void print_header(struct play *play)
{
    static const char *const names[] = {"time",       "bvp",    "sc", "score",
                                        "heart_rate", "advice", "rr", "hr"};
    table_put_names(&play->out, names, COUNT_OF(names));
    table_end_row(&play->out);
}

static void print_quality(void *context, const struct body_update *update)
{
    struct play *play = context;
    if (!update->new_second)
        return;
    play_put_time(play, update->sample.time);
    table_put_text(&play->out, signal_state_name(update->quality.bvp));
    table_put_text(&play->out, signal_state_name(update->quality.sc));
    table_put_rounded(&play->out, update->quality.score, 3);
    table_put_rounded(&play->out, update->heart_rate_bpm, 10);
    table_put_text(&play->out, quality_advice(&update->quality));
    table_put_text(&play->out, signal_state_name(update->quality.rr));
    table_put_text(&play->out, signal_state_name(update->quality.hr));
    table_end_row(&play->out);
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.on_header = print_header, .on_update = print_quality};
    return play_recording(&play, operands[0]);
}

const struct command quality_command = {
    .name = "quality",
    .operands = "REC.csv",
    .summary = "print the signal quality of a recording, each second, as CSV",
    .options = recording_option_table,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
