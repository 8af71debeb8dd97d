/* A port's raw bytes with their times, for a bug report. One JSON object a line:
 *
 *     {"capture":1,"source":{"driver":"iom","framing":"text","settings":{"baud":"9600"}}}
 *     {"time":0.032,"written":false,"hex":"3c5241573e"}
 *
 * `source` is as in a station's status. An empty `hex` marks the opening of the port. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "model/base/problem.h"

#define CAPTURE_CHUNK_MOST 32768

/* A string of two lower-case digits a byte. */
json_t *capture_hex(const uint8_t *bytes, size_t size);

/* Each returns 0, or -1 with errno set. */
int capture_write_header(FILE *file, json_t *source);
/* `message` has `time`, `written` and `hex`, as a `bytes` monitor message does. */
int capture_write_chunk(FILE *file, const json_t *message);

struct capture_chunk {
    double time; /* never falls */
    bool written;
    const uint8_t *bytes; /* held until the next chunk */
    size_t size;
};

struct capture;

/* Whether the file begins as JSON does, and so is no recording. */
bool capture_recognise(const char *path);
struct capture *capture_open(const char *path, struct problem *problem);
/* NULL is allowed. */
void capture_close(struct capture *capture);

const json_t *capture_source(const struct capture *capture);
/* 1, 0 at the end, or -1. A last line that was cut short is the end. */
int capture_next(struct capture *capture, struct capture_chunk *chunk, struct problem *problem);
