/* What each kind of source implements. Its own struct begins with a struct source. */
#pragma once

#include "daemon/lib/ports/decoder.h"
#include "daemon/sources/source.h"
#include "model/sim/player.h"

struct source {
    const struct source_kind *kind;
    struct source_sink sink;
    json_t *facts;         /* the part of its description that never changes */
    struct player *player; /* of a simulation; else NULL */
    struct signal_choice choice;
    bool online;
    struct problem reason;
};

struct source_kind {
    const char *name; /* a built-in source's; NULL for the one behind every plugin */
    size_t size;
    /* The source is zeroed but for its struct source. */
    void (*open)(struct source *source, uv_loop_t *loop, const struct source_settings *settings);
    /* Ends by calling source_free, once its handles have closed. */
    void (*close)(struct source *source);
    void (*reopen)(struct source *source);                        /* may be NULL */
    double (*time_at)(const struct source *source, double clock); /* NULL if it is the clock */
    double (*next_time)(const struct source *source);             /* NULL unless paced */
    void (*describe)(const struct source *source, json_t *description);
};

extern const struct source_kind port_kind, replay_kind, sim_kind, ble_kind, client_kind;
/* For the one kind that a build may lack. Its service offers it on loading a config that names it.
 */
void source_offer_kind(const struct source_kind *kind);

/* Tells the sink, if this is a change. `reason` is NULL when online. */
void source_set_link(struct source *source, bool online, const char *reason);
/* Goes online, and passes on any gap and then the reading. */
void source_deliver(struct source *source, const struct reading *reading, const struct gap *gap);
bool source_congested(const struct source *source);
void source_free(struct source *source);

/* Sets a timer for a moment of the daemon's clock. */
void source_timer_at(uv_timer_t *timer, uv_timer_cb callback, double clock);
