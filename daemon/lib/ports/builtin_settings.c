/* The keys of the replay, sim, ble and client sources. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/ports/lsl_settings.h"
#include "daemon/lib/ports/playback.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"

#define SPEED_LEAST 0.01
#define SPEED_MOST 1e6

static int check_speed(const struct source_settings *settings, struct section *section,
                       struct problem *problem)
{
    double speed;
    if (strcasecmp(source_text(settings, "speed"), "max") == 0 ||
        section_number(section, "speed", SPEED_LEAST, SPEED_MOST, &speed, problem) == 0)
        return 0;
    struct problem cause = *problem;
    return problem_set(problem, "%s, nor 'max'", cause.text);
}

struct recording_options source_recording_options(const struct source_settings *settings)
{
    struct recording_options options = {
        .chosen[ROLE_TIME] = source_text(settings, "time"),
        .time_unit = source_text(settings, "time_unit"),
        .sc_unit = source_text(settings, "sc_unit"),
        .rate_hz = source_number(settings, "rate"),
    };
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        options.chosen[channel] = source_text(settings, channel_names[channel]);
    return options;
}

static int finish_replay(struct source_settings *settings, struct section *section,
                         struct problem *problem)
{
    const char *key = section_text(section, "port") ? "port" : "file";
    if (section_text(section, "port") && section_text(section, "file")) {
        problem_set(problem, "it means the same as 'file'; give only one");
        return section_blame(section, key, problem);
    }
    settings->port = section_path(section, key);
    if (!settings->port) {
        problem_set(problem, "it is missing; replay needs a recording or a capture");
        return section_blame(section, key, problem);
    }
    struct recording_options options = source_recording_options(settings);
    struct playback *playback = playback_open(settings->port, NULL, &options, problem);
    if (!playback) {
        struct problem cause = *problem;
        if (strstr(cause.text, " --"))
            problem_set(problem, "%s (here each option is a key, as in time_unit = ms)",
                        cause.text);
        return section_blame(section, key, problem);
    }
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        settings->offered |= playback_has(playback, channel) ? SIGNAL_BIT(channel) : 0;
    settings->paced = true;
    playback_close(playback);
    return check_speed(settings, section, problem);
}

static const struct affectd_key replay_keys[] = {
    AFFECTD_KEY("file", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("port", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("speed", AFFECTD_KEY_TEXT, .preset_text = "1"),
    AFFECTD_KEY("loop", AFFECTD_KEY_FLAG),
    AFFECTD_KEY("time", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("bvp", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("sc", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("emg_smile", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("emg_frown", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("rr", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("hr", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("time_unit", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("sc_unit", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("rate", AFFECTD_KEY_NUMBER, .most = 100000),
    AFFECTD_KEYS_END,
};

static const struct builtin_source replay_builtin = {"replay", replay_keys, finish_replay};

/* Reads "fog=0.2, height=0". */
static int add_effects(const struct source_settings *settings, struct player_traits *traits,
                       struct problem *problem)
{
    const char *text = source_text(settings, "player_effects");
    char *list = text ? text_copy(text) : NULL, *rest = list;
    int status = 0;
    while (rest && !status)
        status = player_add_effect(traits, strsep(&rest, ","), problem) ? 0 : -1;
    free(list);
    return status;
}

struct player_settings source_player_settings(const struct source_settings *settings)
{
    struct player_settings player = player_settings_for((uint64_t)source_number(settings, "seed"));
    player.rate_hz = source_number(settings, "rate");
    player.emg = source_number(settings, "emg") != 0;
    player.noise = source_number(settings, "noise");
    player.motion_per_minute = source_number(settings, "motion");
    struct problem already_checked;
    script_parse(source_text(settings, "script"), &player.script, &already_checked);
    add_effects(settings, &player.traits, &already_checked);
    return player;
}

static int finish_sim(struct source_settings *settings, struct section *section,
                      struct problem *problem)
{
    settings->simulated = settings->paced = true;
    int waveforms = source_number(settings, "emg") != 0 ? WAVEFORM_COUNT : CHANNEL_EMG_SMILE;
    settings->choice.signals = SIGNAL_BIT(waveforms) - 1;
    settings->offered = settings->choice.signals | HEART_SIGNALS;
    struct script script;
    if (script_parse(source_text(settings, "script"), &script, problem) < 0)
        return section_blame(section, "script", problem);
    if (add_effects(settings, &(struct player_traits){0}, problem) < 0)
        return section_blame(section, "player_effects", problem);
    return check_speed(settings, section, problem);
}

static const struct affectd_key sim_keys[] = {
    AFFECTD_KEY("seed", AFFECTD_KEY_INTEGER, .preset = 1, .most = 1e15),
    AFFECTD_KEY("speed", AFFECTD_KEY_TEXT, .preset_text = "1"),
    AFFECTD_KEY("head_start", AFFECTD_KEY_NUMBER, .most = 7 * 86400),
    AFFECTD_KEY("script", AFFECTD_KEY_TEXT, .preset_text = "waves"),
    AFFECTD_KEY("player_effects", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("rate", AFFECTD_KEY_NUMBER, .preset = GRID_RATE_HZ, .least = 16, .most = 2000),
    AFFECTD_KEY("noise", AFFECTD_KEY_NUMBER, .preset = 1, .most = 100),
    AFFECTD_KEY("motion", AFFECTD_KEY_NUMBER, .most = 60),
    AFFECTD_KEY("emg", AFFECTD_KEY_FLAG),
    AFFECTD_KEYS_END,
};

static const struct builtin_source sim_builtin = {"sim", sim_keys, finish_sim};

#define HEX_PAIR "[[:xdigit:]][[:xdigit:]]"
#define HEART_STALL_S 5 /* such sensors send about once a second */

static int finish_ble(struct source_settings *settings, struct section *section,
                      struct problem *problem)
{
    static const char pattern[] =
        HEX_PAIR ":" HEX_PAIR ":" HEX_PAIR ":" HEX_PAIR ":" HEX_PAIR ":" HEX_PAIR;
    settings->offered = HEART_SIGNALS;
    const char *address = source_text(settings, "address"), *name = source_text(settings, "name");
    if (address && fnmatch(pattern, address, 0) != 0) {
        problem_set(problem, "'%.64s' is not one such as A0:9E:1A:12:34:56", address);
        return section_blame(section, "address", problem);
    }
    if (name && !*name) {
        problem_set(problem, "it is empty; 'affectctl ports' lists the sensors in sight");
        return section_blame(section, "name", problem);
    }
    return 0;
}

static const struct affectd_key ble_keys[] = {
    AFFECTD_KEY("name", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("address", AFFECTD_KEY_TEXT),
    STALL_KEY_OF(HEART_STALL_S),
    AFFECTD_KEYS_END,
};

static const struct builtin_source ble_builtin = {"ble", ble_keys, finish_ble};

static const struct affectd_key client_keys[] = {STALL_KEY_OF(HEART_STALL_S), AFFECTD_KEYS_END};

static const struct builtin_source client_builtin = {"client", client_keys};

const struct builtin_source *const builtin_sources[] = {
    &replay_builtin, &sim_builtin, &lsl_builtin, &ble_builtin, &client_builtin, NULL,
};
