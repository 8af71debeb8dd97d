#include "daemon/station/ended_sessions.h"

#include <stdlib.h>

#include "daemon/lib/store/recovery.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"

void ended_sessions_load(struct ended_sessions *ended, sqlite3 *database, const char *station,
                         const char *boot_id)
{
    json_t *rows = recovery_sessions_of_boot(database, station, boot_id), *row;
    size_t index;
    json_array_foreach (rows, index, row)
        ended_sessions_add(ended, (struct earlier_session){
                                      row_integer(row, "session"), row_number(row, "clock_origin"),
                                      row_number(row, "begun"), row_number(row, "ended")});
    json_decref(rows);
    ended->last = 0;
}

void ended_sessions_add(struct ended_sessions *ended, struct earlier_session session)
{
    ended->items = reserve(ended->items, &ended->capacity, ended->count + 1, sizeof session);
    ended->items[ended->count++] = session;
    ended->last = session.number;
}

void ended_sessions_carry_on(struct ended_sessions *ended, long number, double clock)
{
    for (size_t i = 0; i < ended->count; i++)
        if (ended->items[i].number == number)
            ended->items[i].ended_clock = clock;
    ended->last = number;
}

struct earlier_session ended_sessions_find(const struct ended_sessions *ended, double clock,
                                           double present_clock)
{
    size_t count = ended->count;
    while (count > 0 && !(clock >= ended->items[count - 1].begun_clock))
        count--;
    const struct earlier_session *found = count ? &ended->items[count - 1] : NULL;
    if (found && clock <= found->ended_clock &&
        (found->number == ended->last || clock < present_clock))
        return *found;
    return (struct earlier_session){0};
}

bool ended_sessions_began_after(const struct ended_sessions *ended, double clock)
{
    return ended->count > 0 && ended->items[ended->count - 1].begun_clock > clock;
}

void ended_sessions_release(struct ended_sessions *ended)
{
    free(ended->items);
}
