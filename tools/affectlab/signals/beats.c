#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void put_header(struct table_writer *out)
{
    static const char *const names[] = {"time", "interval", "amplitude", "doubtful", "reported"};
    table_put_names(out, names, COUNT_OF(names));
}

static void put_rows(struct table_writer *out, struct engine *engine,
                     const struct body_update *update)
{
    (void)engine;
    for (size_t i = 0; i < update->beat_count; i++) {
        const struct beat *beat = &update->beats[i];
        play_put_time(out, beat->time);
        table_put_rounded(out, beat->interval_s, 10);
        table_put_rounded(out, beat->amplitude, 10);
        table_put_number(out, beat->doubtful);
        play_put_time(out, update->sample.time);
        table_end_row(out);
    }
}

const struct listing beat_listing = {put_header, put_rows};

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.tables = {{&beat_listing}}};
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
