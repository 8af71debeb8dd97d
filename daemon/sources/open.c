/* Chooses the kind of source that a sensor's settings name. */
#include <string.h>

#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/source_kind.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

static const struct source_kind *const builtin_kinds[] = {
    &replay_kind,
    &sim_kind,
    &ble_kind,
    &client_kind,
};

static const struct source_kind *offered_kind;

void source_offer_kind(const struct source_kind *kind)
{
    offered_kind = kind;
}

static const struct source_kind *kind_for(const struct source_settings *settings)
{
    if (!settings->plugin && offered_kind && strcmp(offered_kind->name, settings->driver) == 0)
        return offered_kind;
    for (size_t i = 0; i < COUNT_OF(builtin_kinds) && !settings->plugin; i++)
        if (strcmp(builtin_kinds[i]->name, settings->driver) == 0)
            return builtin_kinds[i];
    return &port_kind;
}

struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_sink *sink)
{
    const struct source_kind *kind = kind_for(settings);
    struct source *source = allocate(1, kind->size);
    source->kind = kind;
    source->sink = *sink;
    source->choice = settings->choice;
    source->facts = json_pack("{so so so}", "driver", json_text(settings->driver), "port",
                              json_text(settings->port), "settings", json_copy(settings->written));
    kind->open(source, loop, settings);
    return source;
}
