/* The lines of a text file, whatever ends them, with or without gzip and a byte order mark. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

#include "model/base/problem.h"

#define LINE_MOST_BYTES (1 << 20)

struct lines {
    gzFile file;
    char *text; /* of the newest; ends with a line feed, whatever the file had */
    size_t length, capacity;
    size_t count;   /* read so far. Lower it to read kept lines again */
    size_t unended; /* the number of the last, if the file ends within it; else 0 */
    bool after_return;
    char **kept; /* the first ones */
    size_t kept_count, kept_capacity;
};

/* Takes over the descriptor. */
struct lines lines_open(int descriptor);
void lines_close(struct lines *lines);
/* 1, 0 at the end, or -1 with a cause that names no file. */
int lines_next(struct lines *lines, struct problem *problem);
/* Keeps the newest line, as all before it must have been. */
void lines_keep(struct lines *lines);
/* For a line over the limit, or a row of several that is. Returns -1. */
int lines_fail_long(struct problem *problem);
