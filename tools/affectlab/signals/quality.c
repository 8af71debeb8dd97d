#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void put_header(struct table_writer *out)
{
    static const char *const names[] = {"time",       "bvp",    "sc", "score",
                                        "heart_rate", "advice", "rr", "hr"};
    table_put_names(out, names, COUNT_OF(names));
}

static void put_rows(struct table_writer *out, struct engine *engine,
                     const struct body_update *update)
{
    (void)engine;
    if (!update->new_second)
        return;
    play_put_time(out, update->sample.time);
    table_put_text(out, signal_state_name(update->quality.bvp));
    table_put_text(out, signal_state_name(update->quality.sc));
    table_put_rounded(out, update->quality.score, 3);
    table_put_rounded(out, update->heart_rate_bpm, 10);
    table_put_text(out, quality_advice(&update->quality));
    table_put_text(out, signal_state_name(update->quality.rr));
    table_put_text(out, signal_state_name(update->quality.hr));
    table_end_row(out);
}

const struct listing quality_listing = {put_header, put_rows};

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.tables = {{&quality_listing}}};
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
