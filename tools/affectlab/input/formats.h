/* The kinds of file that hold a recording (docs/data.md). */
#pragma once

#include "tools/affectlab/input/reader.h"

#define FORMAT_NAMES "recording, e4, opensignals, shimmer, emotibit, emotibit-parsed, xdf or edf"

struct format {
    const char *name;
    format_reader *read;
    unsigned choices; /* a bit for each role whose column the user may choose */
    bool has_units;   /* that --sc-unit may correct */
};

const struct format *format_find(const char *name, struct problem *problem);
/* The format that a file or folder looks like, or NULL. */
const struct format *format_recognise(const char *path, struct problem *problem);
/* Refuses an option that the format would have to ignore. */
int format_check_options(const struct format *format, const struct recording_options *options,
                         struct problem *problem);
