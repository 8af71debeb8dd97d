#include "model/base/memory.h"
#include "tools/affectlab/signals/play.h"
#include "tools/command/command.h"

static void put_header(struct table_writer *out)
{
    static const char *const names[] = {"onset", "peak", "amplitude", "reported"};
    table_put_names(out, names, COUNT_OF(names));
}

static void put_rows(struct table_writer *out, struct engine *engine,
                     const struct body_update *update)
{
    (void)engine;
    if (!update->response)
        return;
    play_put_time(out, update->response->onset_time);
    play_put_time(out, update->response->peak_time);
    table_put_rounded(out, update->response->amplitude_us, 6);
    play_put_time(out, update->sample.time);
    table_end_row(out);
}

const struct listing response_listing = {put_header, put_rows};

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    struct play play = {.tables = {{&response_listing}}};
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
