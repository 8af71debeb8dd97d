#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/affectctl/remote.h"
#include "tools/command/show.h"

#define WORDS_MOST 512

static void show_goal(const json_t *reply)
{
    show_line("%s", text_at(reply, "goal", "-"));
}

static void show_goals(const json_t *status)
{
    const char *name;
    const json_t *station;
    json_object_foreach (json_object_get(status, "stations"), name, station)
        show_line("%s: %s", name, text_at(station, "goal", "hidden: blinded"));
}

static int run(int count, const char *const *operands)
{
    if (count == 0)
        return remote_command("status", NULL, show_goals);
    char *goal = text_copy(operands[0]);
    for (int i = 1; i < count; i++) {
        char *longer = text_format("%s %s", goal, operands[i]);
        free(goal);
        goal = longer;
    }
    json_t *fields = with_text(json_object(), "goal", goal);
    free(goal);
    return remote_command("goal", fields, show_goal);
}

const struct command goal_command = {
    .name = "goal",
    .operands = "[STATE hold VALUE | STATE max | STATE min | STATE follow TIME:VALUE...]",
    .summary = "show the goal, or set it for the rest of the session",
    .options = remote_options,
    .most_operands = WORDS_MOST,
    .run = run,
};
