#include "tools/affectlab/data/formats/formats.h"

#include <errno.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>

#include "model/base/memory.h"

#define HEAD_BYTES 16384

const char *const format_names[FORMAT_COUNT] = {"recording", "e4", "opensignals", "shimmer",
                                                "emotibit"};

static format_reader *const readers[FORMAT_COUNT] = {recording_file_read, e4_read, opensignals_read,
                                                     shimmer_read, emotibit_read};

/* Tried in order on the start of a file. Anything else is taken for a recording, whose reader says
 * what it lacks. */
#define CELL_END "\"? *[,;\t] *\"?"
static const struct {
    const char *pattern;
    int format;
    const char *refusal;
} signs[] = {
    {"\\`PK\x03\x04", -1, "a zip file or a workbook; unzip it, or save the sheet as CSV"},
    {"\\`\x1f\x8b", -1, "compressed; gunzip it first"},
    {"\\`\x89HDF", -1, "an HDF5 file; have OpenSignals save it as text"},
    {"\\`SQLite format", -1, "a database; 'affectlab merge' adds its sessions to another"},
    {"(^|[\r,;\t\xbf]) *\"?time\"? *[,;\t\r\n]", FORMAT_RECORDING},
    {"sampling rate\"+ *:", FORMAT_OPENSIGNALS},
    {"[0-9]" CELL_END "[0-9.]+" CELL_END "[0-9.]+" CELL_END "(EA|PG|PI|PR)" CELL_END "[0-9]",
     FORMAT_EMOTIBIT},
    {"EmotiBitTimestamp", -1, "a file from EmotiBit's DataParser; give the raw log instead"},
    {"timestamp[a-z_]*_(un)?cal", FORMAT_SHIMMER},
    {"\\`1[0-9]{9}([.,]0+)?[\r\n]+[0-9]+([.,]0+)?[\r\n]", -1,
     "one file of an Empatica E4 recording; give its folder instead"},
};

const char *channel_option(enum channel channel)
{
    static const char *const options[CHANNEL_COUNT] = {"--bvp",       "--sc", "--emg-smile",
                                                       "--emg-frown", "--rr", "--hr"};
    return options[channel];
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

int format_recognise(const char *path, struct problem *problem)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? FORMAT_E4 : FORMAT_RECORDING; /* a pipe is read once */
    FILE *file = fopen(path, "rbe");
    if (!file)
        return problem_set(problem, "%s: %s", path, strerror(errno));
    char head[HEAD_BYTES];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (shows(head, signs[i].pattern))
            return signs[i].refusal ? problem_set(problem, "%s: %s", path, signs[i].refusal)
                                    : signs[i].format;
    return FORMAT_RECORDING;
}

int format_read(enum format format, const char *path, struct intake *intake,
                struct problem *problem)
{
    return readers[format](path, intake, problem) == 0 ? intake_finish(intake, path, problem) : -1;
}
