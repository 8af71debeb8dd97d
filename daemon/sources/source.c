#include "daemon/sources/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/sources/source_kind.h"
#include "model/base/names.h"

void source_close(struct source *source)
{
    source->kind->close(source);
}

void source_free(struct source *source)
{
    json_decref(source->facts);
    free(source);
}

void source_reopen(struct source *source)
{
    if (source->kind->reopen)
        source->kind->reopen(source);
}

double source_time_at(const struct source *source, double clock)
{
    return source->kind->time_at ? source->kind->time_at(source, clock) : clock;
}

bool source_is_paced(const struct source *source)
{
    return source->kind->next_time != NULL;
}

double source_next_time(const struct source *source)
{
    return source->kind->next_time(source);
}

bool source_has_bytes(const struct source *source)
{
    return !source->kind->name;
}

json_t *source_describe(const struct source *source)
{
    json_t *description = json_deep_copy(source->facts);
    source->kind->describe(source, description);
    json_t *channels = json_object_get(description, "channels");
    for (size_t i = json_array_size(channels); source->choice.signals && i-- > 0;) {
        const char *name = json_string_value(json_object_get(json_array_get(channels, i), "name"));
        int channel = name_find(name, channel_names, CHANNEL_COUNT);
        if (channel >= 0 && !(source->choice.signals & SIGNAL_BIT(channel)))
            json_array_remove(channels, i);
    }
    return description;
}

void source_show_camera(struct source *source, const struct camera *camera)
{
    if (source->player)
        player_see(source->player, camera);
}

void source_notice_event(struct source *source, const char *name)
{
    if (source->player)
        player_event(source->player, name);
}

bool source_set_arousal(struct source *source, double offset)
{
    if (source->player)
        player_set_offset(source->player, offset);
    return source->player != NULL;
}

void source_set_link(struct source *source, bool online, const char *reason)
{
    if (online == source->online && (online || strcmp(reason, source->reason.text) == 0))
        return;
    source->online = online;
    problem_set(&source->reason, "%s", online ? "" : reason);
    source->sink.link(source->sink.context, online, online ? NULL : source->reason.text);
}

void source_deliver(struct source *source, const struct reading *reading, const struct gap *gap)
{
    source_set_link(source, true, NULL);
    if (gap && gap->reason)
        source->sink.gap(source->sink.context, gap->start, gap->end, gap->lost, gap->reason);
    struct reading chosen = *reading;
    signal_choice_apply(source->choice, &chosen);
    source->sink.reading(source->sink.context, &chosen);
}

bool source_congested(const struct source *source)
{
    return source->sink.congested && source->sink.congested(source->sink.context);
}

void source_timer_at(uv_timer_t *timer, uv_timer_cb callback, double clock)
{
    /* Never 0: libuv would run it again before it polls, and starve every other station. */
    uv_update_time(timer->loop);
    double wait_ms = ceil((clock - monotonic_now()) * 1000);
    uv_timer_start(timer, callback, (uint64_t)clamp(wait_ms, 1, 3600e3), 0);
}
