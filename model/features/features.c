#include "model/features/features.h"

#include <stdio.h>
#include <string.h>

#include "model/base/names.h"
#include "model/features/tension.h"
#include "model/features/window.h"

#define AS_IS COMPARE_AS_IS, NULL
#define LESS(reference) COMPARE_BY_DIFFERENCE, reference
#define OVER(reference) COMPARE_BY_RATIO, reference

/* Stored tables have the first 57 in this order. */
// clang-format off
#define FEATURES(ROW) \
    ROW("hr_mean",            "bpm",      FROM_RATE,  STAT_MEAN,        LESS("hr_mean")) \
    ROW("hr_sd",              "bpm",      FROM_RATE,  STAT_SD,          AS_IS) \
    ROW("hr_max",             "bpm",      FROM_RATE,  STAT_MAX,         LESS("hr_mean")) \
    ROW("hr_min",             "bpm",      FROM_RATE,  STAT_MIN,         LESS("hr_mean")) \
    ROW("hr_range",           "bpm",      FROM_RATE,  STAT_RANGE,       AS_IS) \
    ROW("hr_time_corr",       "",         FROM_RATE,  STAT_TIME_CORR,   AS_IS) \
    ROW("hr_autocorr",        "",         FROM_RATE,  STAT_AUTOCORR,    AS_IS) \
    ROW("hr_first",           "bpm",      FROM_RATE,  STAT_FIRST,       LESS("hr_mean")) \
    ROW("hr_last",            "bpm",      FROM_RATE,  STAT_LAST,        LESS("hr_mean")) \
    ROW("hr_t_max",           "s",        FROM_RATE,  STAT_T_MAX,       AS_IS) \
    ROW("hr_t_min",           "s",        FROM_RATE,  STAT_T_MIN,       AS_IS) \
    ROW("hr_t_diff",          "s",        FROM_RATE,  STAT_T_DIFF,      AS_IS) \
    ROW("hr_slope",           "bpm/s",    FROM_RATE,  STAT_SLOPE,       AS_IS) \
    ROW("hr_quad_beta",       "bpm/s^2",  FROM_RATE,  STAT_QUAD_BETA,   AS_IS) \
    ROW("hr_quad_gamma",      "bpm/s",    FROM_RATE,  STAT_QUAD_GAMMA,  AS_IS) \
    ROW("bvp_mean",           "sensor",   FROM_PULSE, STAT_MEAN,        LESS("bvp_mean")) \
    ROW("bvp_sd",             "sensor",   FROM_PULSE, STAT_SD,          OVER("bvp_sd")) \
    ROW("bvp_max",            "sensor",   FROM_PULSE, STAT_MAX,         LESS("bvp_mean")) \
    ROW("bvp_min",            "sensor",   FROM_PULSE, STAT_MIN,         LESS("bvp_mean")) \
    ROW("bvp_range",          "sensor",   FROM_PULSE, STAT_RANGE,       OVER("bvp_sd")) \
    ROW("bvp_time_corr",      "",         FROM_PULSE, STAT_TIME_CORR,   AS_IS) \
    ROW("bvp_autocorr",       "",         FROM_PULSE, STAT_AUTOCORR,    AS_IS) \
    ROW("bvp_diff1",          "sensor",   FROM_PULSE, STAT_DIFF1,       OVER("bvp_sd")) \
    ROW("bvp_diff2",          "sensor",   FROM_PULSE, STAT_DIFF2,       OVER("bvp_sd")) \
    ROW("bvp_absdiff1",       "sensor",   FROM_PULSE, STAT_ABSDIFF1,    OVER("bvp_sd")) \
    ROW("bvp_absdiff2",       "sensor",   FROM_PULSE, STAT_ABSDIFF2,    OVER("bvp_sd")) \
    ROW("bvp_diff1_norm",     "",         FROM_PULSE, STAT_DIFF1_NORM,  AS_IS) \
    ROW("bvp_diff2_norm",     "",         FROM_PULSE, STAT_DIFF2_NORM,  AS_IS) \
    ROW("bvp_beat_amplitude", "sensor",   FROM_PULSE, PULSE_AMPLITUDE,  OVER("bvp_sd")) \
    ROW("rr_sd",              "ms",       FROM_BEATS, RR_SD,            OVER("rr_rmssd")) \
    ROW("rr_rmssd",           "ms",       FROM_BEATS, RR_RMSSD,         OVER("rr_rmssd")) \
    ROW("rr_prr50",           "",         FROM_BEATS, RR_PRR50,         AS_IS) \
    ROW("rr_ulf",             "ms^2",     FROM_BEATS, RR_ULF,           AS_IS) \
    ROW("rr_vlf",             "ms^2",     FROM_BEATS, RR_VLF,           AS_IS) \
    ROW("rr_lf",              "ms^2",     FROM_BEATS, RR_LF,            AS_IS) \
    ROW("rr_hf",              "ms^2",     FROM_BEATS, RR_HF,            AS_IS) \
    ROW("sc_mean",            "uS",       FROM_SKIN,  STAT_MEAN,        OVER("sc_mean")) \
    ROW("sc_sd",              "uS",       FROM_SKIN,  STAT_SD,          OVER("sc_mean")) \
    ROW("sc_max",             "uS",       FROM_SKIN,  STAT_MAX,         OVER("sc_mean")) \
    ROW("sc_min",             "uS",       FROM_SKIN,  STAT_MIN,         OVER("sc_mean")) \
    ROW("sc_range",           "uS",       FROM_SKIN,  STAT_RANGE,       OVER("sc_mean")) \
    ROW("sc_time_corr",       "",         FROM_SKIN,  STAT_TIME_CORR,   AS_IS) \
    ROW("sc_autocorr",        "",         FROM_SKIN,  STAT_AUTOCORR,    AS_IS) \
    ROW("sc_first",           "uS",       FROM_SKIN,  STAT_FIRST,       OVER("sc_mean")) \
    ROW("sc_last",            "uS",       FROM_SKIN,  STAT_LAST,        OVER("sc_mean")) \
    ROW("sc_t_max",           "s",        FROM_SKIN,  STAT_T_MAX,       AS_IS) \
    ROW("sc_t_min",           "s",        FROM_SKIN,  STAT_T_MIN,       AS_IS) \
    ROW("sc_t_diff",          "s",        FROM_SKIN,  STAT_T_DIFF,      AS_IS) \
    ROW("sc_slope",           "uS/s",     FROM_SKIN,  STAT_SLOPE,       OVER("sc_mean")) \
    ROW("sc_quad_beta",       "uS/s^2",   FROM_SKIN,  STAT_QUAD_BETA,   OVER("sc_mean")) \
    ROW("sc_quad_gamma",      "uS/s",     FROM_SKIN,  STAT_QUAD_GAMMA,  OVER("sc_mean")) \
    ROW("sc_diff1",           "uS",       FROM_SKIN,  STAT_DIFF1,       OVER("sc_mean")) \
    ROW("sc_diff2",           "uS",       FROM_SKIN,  STAT_DIFF2,       OVER("sc_mean")) \
    ROW("sc_absdiff1",        "uS",       FROM_SKIN,  STAT_ABSDIFF1,    OVER("sc_mean")) \
    ROW("sc_absdiff2",        "uS",       FROM_SKIN,  STAT_ABSDIFF2,    OVER("sc_mean")) \
    ROW("sc_diff1_norm",      "",         FROM_SKIN,  STAT_DIFF1_NORM,  AS_IS) \
    ROW("sc_diff2_norm",      "",         FROM_SKIN,  STAT_DIFF2_NORM,  AS_IS) \
    ROW("rr_lf_hf",           "",         FROM_BEATS, RR_LF_HF,         AS_IS) \
    ROW("rr_sd1",             "ms",       FROM_BEATS, RR_SD1,           OVER("rr_rmssd")) \
    ROW("rr_sd2",             "ms",       FROM_BEATS, RR_SD2,           OVER("rr_rmssd")) \
    ROW("sc_tonic",           "uS",       FROM_SKIN,  SKIN_TONIC,       OVER("sc_mean")) \
    ROW("scr_rate",           "1/min",    FROM_SKIN,  SKIN_RESPONSES,   AS_IS) \
    ROW("scr_amplitude",      "uS",       FROM_SKIN,  SKIN_AMPLITUDE,   OVER("sc_mean")) \
    ROW("heart_excess",       "",         FROM_ANY,   TENSION_HEART,    AS_IS) \
    ROW("skin_excess",        "",         FROM_ANY,   TENSION_SKIN,     AS_IS) \
    ROW("response_excess",    "",         FROM_ANY,   TENSION_RESPONSES, AS_IS)
// clang-format on

#define WHOLE_ROW(...) {__VA_ARGS__},
#define NAME_ONLY(name, ...) name,

const struct feature feature_table[] = {FEATURES(WHOLE_ROW)};
const char *const feature_names[] = {FEATURES(NAME_ONLY)};

const char *feature_gap_text(enum feature_gap gap)
{
    static const char *const texts[FEATURE_GAP_COUNT] = {
        [FEATURE_PRESENT] = "present",
        [FEATURE_NO_SIGNAL] = "no such signal",
        [FEATURE_POOR_SIGNAL] = "poor signal",
        [FEATURE_TOO_SHORT] = "too little signal yet",
        [FEATURE_TOO_FEW_BEATS] = "too few beats",
        [FEATURE_CONSTANT] = "the signal is constant",
        [FEATURE_NO_INTERVALS] = "a heart rate has no beat intervals",
        [FEATURE_SLOW_PULSE] = "the pulse is sampled too slowly",
        [FEATURE_INVERTED_PULSE] = "the pulse is inverted",
        [FEATURE_NO_RESPONSES] = "no skin responses",
    };
    return texts[gap];
}

enum signal_state feature_signal(int feature, const struct quality *quality, const char **words)
{
    enum feature_source source = feature_table[feature].source;
    const struct {
        bool serves;
        enum signal_state state;
        const char *words;
    } streams[] = {
        {source != FROM_SKIN, quality->bvp, "the pulse"},
        {source != FROM_SKIN && source != FROM_PULSE, quality->rr, "the beat interval"},
        {source == FROM_RATE || source == FROM_ANY, quality->hr, "the heart rate"},
        {source == FROM_SKIN || source == FROM_ANY, quality->sc, "skin conductance"},
    };
    size_t count = sizeof streams / sizeof *streams, best = streams[0].serves ? 0 : count - 1;
    for (size_t i = best + 1; i < count; i++)
        if (streams[i].serves && signal_is_better(streams[i].state, streams[best].state))
            best = i;
    if (words)
        *words = streams[best].words;
    return streams[best].state;
}

int features_choose(const char *list, bool chosen[FEATURE_COUNT], struct problem *problem)
{
    static const char *const sets[] = {"paper", "window", "moment"};
    static const int starts[] = {0, 0, WINDOW_FEATURE_COUNT};
    static const int ends[] = {PAPER_FEATURE_COUNT, WINDOW_FEATURE_COUNT, FEATURE_COUNT};
    do {
        list += strspn(list, ", ");
        char name[2 * NAME_SIZE];
        size_t length = strcspn(list, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        list += length;
        int set = name_find(name, sets, sizeof sets / sizeof *sets);
        int first = set >= 0 ? starts[set]
                             : name_choose("feature", name, feature_names, FEATURE_COUNT, problem);
        if (first < 0)
            return -1;
        for (int i = first; i < (set >= 0 ? ends[set] : first + 1); i++)
            chosen[i] = true;
    } while (list[strspn(list, ", ")]);
    return 0;
}

enum channel feature_channel(int feature)
{
    return feature_table[feature].source == FROM_SKIN ? CHANNEL_SC : CHANNEL_BVP;
}
