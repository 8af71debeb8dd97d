#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void print_header(struct play *play)
{
    static const char *const names[] = {"time", "interval", "amplitude", "doubtful", "reported"};
    table_put_names(&play->out, names, COUNT_OF(names));
    table_end_row(&play->out);
}

static void print_beats(void *context, const struct body_update *update)
{
    struct play *play = context;
    for (size_t i = 0; i < update->beat_count; i++) {
        const struct beat *beat = &update->beats[i];
        play_put_time(play, beat->time);
        table_put_rounded(&play->out, beat->interval_s, 10);
        table_put_rounded(&play->out, beat->amplitude, 10);
        table_put_number(&play->out, beat->doubtful);
        play_put_time(play, update->sample.time);
        table_end_row(&play->out);
    }
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.on_header = print_header, .on_update = print_beats};
    return play_recording(&play, operands[0]);
}

const struct command beats_command = {
    .name = "beats",
    .operands = "REC.csv",
    .summary = "print the heartbeats of a recording as CSV",
    .options = recording_option_table,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
