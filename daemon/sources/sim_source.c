/* A simulated player, who sees the station's camera. */
#include <math.h>

#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/pacer.h"

struct sim {
    struct pacer pacer;
    double rate_hz;
    bool emg;
};

static int next(struct pacer *pacer, struct reading *reading, struct gap *gap,
                struct problem *problem)
{
    (void)gap;
    (void)problem;
    player_next(pacer->source.player, &reading->sample);
    reading->arrival = reading->sample.time;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        reading->raw[channel] = NAN;
    return 1;
}

static void open_sim(struct source *source, uv_loop_t *loop, const struct source_settings *settings)
{
    struct sim *sim = (struct sim *)source;
    struct player_settings player = source_player_settings(settings);
    source->player = player_create(&player);
    sim->rate_hz = player.rate_hz;
    sim->emg = player.emg;
    sim->pacer.next = next;
    sim->pacer.speed = source_speed(settings);
    sim->pacer.head_start_s = source_number(settings, "head_start");
    pacer_start(&sim->pacer, loop);
}

static void close_sim(struct source *source)
{
    player_destroy(source->player);
    pacer_close((struct pacer *)source);
}

static void describe(const struct source *source, json_t *description)
{
    const struct sim *sim = (const struct sim *)source;
    json_t *channels = json_array();
    for (int channel = 0; channel < (sim->emg ? WAVEFORM_COUNT : CHANNEL_EMG_SMILE); channel++)
        json_array_append_new(channels, channel_describe(channel, NULL, sim->rate_hz));
    json_object_set_new(description, "channels", channels);
    json_object_set_new(description, "rate", json_real(sim->rate_hz));
}

const struct source_kind sim_kind = {
    .name = "sim",
    .size = sizeof(struct sim),
    .open = open_sim,
    .close = close_sim,
    .time_at = pacer_time_at,
    .describe = describe,
};
