/* A simulated player, who sees the station's camera. */
#include <math.h>

#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/pacer.h"

struct sim {
    struct pacer pacer;
    double rate_hz;
    double beat_time, rate_time; /* of the last beat, and of the last heart rate given */
};

static int next(struct pacer *pacer, struct reading *reading, struct gap *gap,
                struct problem *problem)
{
    (void)gap;
    (void)problem;
    struct sim *sim = (struct sim *)pacer;
    *reading = reading_empty(0);
    player_next(pacer->source.player, &reading->sample);
    double time = reading->arrival = reading->sample.time;
    const struct player_truth *truth = player_truth(pacer->source.player);
    if (truth->beat_time > sim->beat_time)
        reading->sample.value[CHANNEL_RR] = round(1e4 * (truth->beat_time - sim->beat_time)) / 10;
    sim->beat_time = truth->beat_time;
    if (time >= sim->rate_time + 1) {
        sim->rate_time = floor(time);
        reading->sample.value[CHANNEL_HR] = round(truth->heart_rate_bpm);
    }
    return 1;
}

static void open_sim(struct source *source, uv_loop_t *loop, const struct source_settings *settings)
{
    struct sim *sim = (struct sim *)source;
    struct player_settings player = source_player_settings(settings);
    source->player = player_create(&player);
    sim->rate_hz = player.rate_hz;
    sim->beat_time = NAN;
    sim->pacer.next = next;
    sim->pacer.speed = source_speed(settings);
    sim->pacer.head_start_s = source_number(settings, "head_start");
    pacer_start(&sim->pacer, loop);
}

static void close_sim(struct source *source)
{
    player_destroy(source->player);
    source->player = NULL;
    pacer_close((struct pacer *)source);
}

static void describe(const struct source *source, json_t *description)
{
    const struct sim *sim = (const struct sim *)source;
    json_object_set_new(description, "channels", channels_describe(ALL_SIGNALS, sim->rate_hz));
    json_object_set_new(description, "rate", json_real(sim->rate_hz));
}

const struct source_kind sim_kind = {
    .name = "sim",
    .size = sizeof(struct sim),
    .open = open_sim,
    .close = close_sim,
    .time_at = pacer_time_at,
    .next_time = pacer_next_time,
    .describe = describe,
};
