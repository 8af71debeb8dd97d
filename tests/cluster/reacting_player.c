/* reacting_player SEED emg|plain REACTIONS.csv: prints the raw signals of a simulated player who
 * has the reactions in a CSV of time, arousal and valence. */
#include <stdlib.h>
#include <string.h>

#include "model/sim/player.h"
#include "proto/files/recording.h"

#define TAIL_S 15

static void play_until(struct player *player, double time, const bool *channels)
{
    struct table_writer out = {.file = stdout};
    struct sample sample;
    do {
        player_next(player, &sample);
        table_put_number(&out, sample.time);
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            if (channels[channel])
                table_put_rounded(&out, sample.value[channel], 5);
        table_end_row(&out);
    } while (sample.time < time);
}

int main(int argc, char **argv)
{
    struct problem problem;
    struct table *table = argc == 4 ? table_open(argv[3], "time", &problem) : NULL;
    if (!table)
        return 1;
    struct player_settings settings = player_settings_for(strtoul(argv[1], NULL, 10));
    settings.emg = strcmp(argv[2], "emg") == 0;
    script_parse("rest", &settings.script, &problem);
    struct player *player = player_create(&settings);
    const bool channels[CHANNEL_COUNT] = {true, true, settings.emg, settings.emg};
    recording_write_header(&(struct table_writer){.file = stdout}, channels);
    double time = 0;
    while (table_next(table, &problem) > 0) {
        struct player_reaction reaction = {0};
        table_number(table, 0, &time, &problem);
        table_number(table, 1, &reaction.arousal, &problem);
        table_number(table, 2, &reaction.valence, &problem);
        play_until(player, time, channels);
        player_react(player, &reaction);
    }
    play_until(player, time + TAIL_S, channels);
    player_destroy(player);
    table_close(table);
    return 0;
}
