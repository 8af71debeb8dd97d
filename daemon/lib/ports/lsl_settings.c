#include "daemon/lib/ports/lsl_settings.h"

#include <string.h>

const char *const stream_trait_keys[STREAM_TRAIT_COUNT] = {"stream", "stream_type", "source_id",
                                                           "stream_host"};

bool is_channel_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static int refuse_empty(const struct source_settings *settings, struct section *section,
                        const char *key, struct problem *problem)
{
    const char *text = source_text(settings, key);
    if (!text || *text)
        return 0;
    problem_set(problem, "it is empty; give it a value or leave it out");
    return section_blame(section, key, problem);
}

static int finish_lsl(struct source_settings *settings, struct section *section,
                      struct problem *problem)
{
    bool chosen = false;
    for (int trait = 0; trait < STREAM_TRAIT_COUNT; trait++) {
        if (refuse_empty(settings, section, stream_trait_keys[trait], problem) < 0)
            return -1;
        chosen |= source_text(settings, stream_trait_keys[trait]) != NULL;
    }
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        const char *key = channel_names[channel], *text = source_text(settings, key);
        long place;
        if (refuse_empty(settings, section, key, problem) < 0 ||
            (text && is_channel_number(text) &&
             section_integer(section, key, 1, STREAM_CHANNELS_MOST, &place, problem) < 0))
            return -1;
    }
    if (chosen)
        return 0;
    problem_set(problem,
                "it is missing; give the LSL stream's name, or its stream_type or source_id");
    return section_blame(section, "stream", problem);
}

static const char *const stampings[] = {"sender", "smoothed", "arrival", NULL};

#define SCALE(name) AFFECTD_KEY(name, AFFECTD_KEY_NUMBER, .preset = 1, .least = -1e9, .most = 1e9)

static const struct affectd_key lsl_keys[] = {
    AFFECTD_KEY("stream", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("stream_type", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("source_id", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("stream_host", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("bvp", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("sc", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("emg_smile", AFFECTD_KEY_TEXT),
    AFFECTD_KEY("emg_frown", AFFECTD_KEY_TEXT),
    SCALE("bvp_scale"),
    SCALE("sc_scale"),
    SCALE("emg_scale"),
    AFFECTD_KEY("timestamps", AFFECTD_KEY_CHOICE, .choices = stampings),
    STALL_KEY,
    AFFECTD_KEYS_END,
};

const struct builtin_source lsl_builtin = {"lsl", lsl_keys, finish_lsl};
