#include "tools/affectlab/signals/play.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "proto/files/output.h"
#include "tools/affectlab/signals/sources.h"
#include "tools/command/command.h"

static void on_update(void *context, const struct update *update)
{
    struct play *play = context;
    for (struct play_table *table = play->tables; table < play->tables + PLAY_TABLES_MOST; table++)
        if (table->out.file)
            table->listing->put_rows(&table->out, play->engine, update->body);
}

static int open_tables(struct play *play, struct problem *problem)
{
    for (struct play_table *table = play->tables; table < play->tables + PLAY_TABLES_MOST; table++)
        if (table->path && !(table->out.file = output_open(NULL, table->path, problem)))
            return -1;
    play->tables[0].out.file = stdout;
    for (struct play_table *table = play->tables; table < play->tables + PLAY_TABLES_MOST;
         table++) {
        if (table->out.file) {
            table->listing->put_header(&table->out);
            table_end_row(&table->out);
        }
    }
    return 0;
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
    if (!body_keep(engine_body(play->engine), play->window_s))
        required(NULL);
    struct sample sample;
    int status = open_tables(play, &problem);
    while (status >= 0 && !ferror(stdout) && (status = input_next(input, &sample, &problem)) > 0)
        engine_push(play->engine, &sample, on_update, play);
    if (status > 0)
        status = problem_set(&problem, "standard output cannot be written");
    for (size_t i = 1; i < PLAY_TABLES_MOST; i++)
        if (play->tables[i].out.file)
            status = output_close(play->tables[i].out.file, status, &problem);
    engine_destroy(play->engine);
    input_close(input);
    return status < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

void play_put_time(struct table_writer *out, double time)
{
    table_put_number(out, round(time * 1e6) / 1e6);
}
