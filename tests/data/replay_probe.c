/* replay_probe DATABASE SESSION: prints the camera of every update of a stored session. */
#include <err.h>
#include <stdlib.h>

#include "daemon/lib/store/archive.h"
#include "proto/files/table_writer.h"

static void print_update(void *context, const struct update *update)
{
    table_put_number(context, update->time);
    table_put_text(context, camera_state_names[update->state]);
    table_put_numbers(context, update->camera.value, AXIS_COUNT);
    table_end_row(context);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "expected DATABASE SESSION");
    struct problem problem;
    struct table_writer writer = {.file = stdout};
    sqlite3 *database = archive_snapshot(argv[1], &problem);
    struct engine *engine = engine_create();
    int result = database ? archive_replay(database, strtoll(argv[2], NULL, 10), engine,
                                           print_update, &writer, &problem)
                          : -1;
    engine_destroy(engine);
    sqlite3_close(database);
    if (result != 0)
        errx(1, "%s", problem.text);
    return 0;
}
