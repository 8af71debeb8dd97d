#include "tools/affectctl/remote.h"
#include "tools/command/show.h"

static void show_released(const json_t *reply)
{
    const json_t *released = json_object_get(reply, "released"), *what;
    size_t index;
    json_array_foreach (released, index, what)
        show_text("%s%s", index ? ", " : "released: ", json_string_value(what));
    show_line("%s", json_array_size(released) ? "" : "nothing was holding the controls");
}

static int run(int count UNUSED, const char *const *operands UNUSED)
{
    return remote_command("release", NULL, show_released);
}

const struct command release_command = {
    .name = "release",
    .summary = "end a pause, hold, fixed camera or goal that a game or script left",
    .options = remote_options,
    .run = run,
};
