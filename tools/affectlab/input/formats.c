#include "tools/affectlab/input/formats.h"

#include <errno.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define HEAD_BYTES 16384
#define SIGNALS ((1u << CHANNEL_COUNT) - 1)

enum {
    RECORDING,
    E4,
    OPENSIGNALS,
    SHIMMER,
    EMOTIBIT,
    EMOTIBIT_PARSED,
    XDF,
    EDF,
    FORMAT_COUNT
};

static const struct format formats[FORMAT_COUNT] = {
    {"recording", text_table_read, ~0u, true},
    {"e4", e4_read},
    {"opensignals", opensignals_read, SIGNALS, true},
    {"shimmer", shimmer_read, SIGNALS},
    {"emotibit", emotibit_read, 1u << CHANNEL_BVP},
    {"emotibit-parsed", emotibit_parsed_read},
    {"xdf", xdf_read, SIGNALS | 1u << ROLE_MARKER, true},
    {"edf", edf_read, SIGNALS | 1u << ROLE_MARKER, true},
};

/* Tried in order on the start of a file. Anything else is taken for a recording, whose reader says
 * what it lacks. */
#define CELL_END "\"? *[,;\t] *\"?"
static const struct {
    const char *pattern;
    int format;
    const char *refusal;
} signs[] = {
    {"\\`PK\x03\x04", E4},
    {"\\`XDF:", XDF},
    {"\\`(0       |\xff"
     "BIOSEMI).{160}[0-9 ]{2}[.:/]",
     EDF},
    {"\\`\xd0\xcf\x11\xe0", .refusal = "a workbook; save the sheet as CSV"},
    {"\\`\x89HDF", .refusal = "an HDF5 file; have OpenSignals save it as text"},
    {"\\`SQLite format", .refusal = "a database; 'affectlab merge' adds its sessions to another"},
    {"(^|[\r,;\t\xbf]) *\"?time\"? *[,;\t\r\n]", RECORDING},
    {"sampling rate\"+ *:", OPENSIGNALS},
    {"EmotiBitTimestamp", EMOTIBIT_PARSED},
    {"[0-9]" CELL_END "[0-9.]+" CELL_END "[0-9.]+" CELL_END "(EA|PG|PI|PR)" CELL_END "[0-9]",
     EMOTIBIT},
    {"timestamp[a-z_]*_(un)?cal", SHIMMER},
    {"\\`1[0-9]{9}([.,]0+)?[\r\n]+[0-9]{1,3}([.,]0+)?[\r\n]",
     .refusal = "one file of an Empatica E4 recording; give its folder instead"},
};

const struct format *format_find(const char *name, struct problem *problem)
{
    const char *names[FORMAT_COUNT];
    for (int i = 0; i < FORMAT_COUNT; i++)
        names[i] = formats[i].name;
    int index = name_choose("format", name, names, FORMAT_COUNT, problem);
    return index < 0 ? NULL : &formats[index];
}

static bool shows(const char *head, const char *pattern)
{
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&expression, head, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

const struct format *format_recognise(const char *path, struct problem *problem)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return &formats[S_ISDIR(status.st_mode) ? E4 : RECORDING]; /* a pipe is read once */
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        problem_set(problem, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char head[HEAD_BYTES] = "";
    gzread(file, head, sizeof head - 1);
    bool compressed = !gzdirect(file);
    gzclose(file);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (!shows(head, signs[i].pattern))
            continue;
        bool binary = signs[i].format == E4 || signs[i].format == XDF || signs[i].format == EDF;
        if (!signs[i].refusal && !(binary && compressed))
            return &formats[signs[i].format];
        problem_set(problem, "%s: %s", path,
                    signs[i].refusal ? signs[i].refusal : "compressed; gunzip it first");
        return NULL;
    }
    return &formats[RECORDING];
}

int format_check_options(const struct format *format, const struct recording_options *options,
                         struct problem *problem)
{
    const char *option = NULL;
    if (format != &formats[RECORDING])
        option = options->rate_hz != 0 ? "--rate" : options->time_unit ? "--time-unit" : NULL;
    if (options->sc_unit && !format->has_units)
        option = "--sc-unit";
    if (option)
        return problem_set(problem, "%s does not apply to the format '%s'", option, format->name);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (options->chosen[role] && !(format->choices & 1u << role) &&
            !recording_declines(options, role))
            return problem_set(problem, "%s can only be 'none' for the format '%s'",
                               role_option(role), format->name);
    return 0;
}
