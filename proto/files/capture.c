#include "proto/files/capture.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/json/file.h"

#define CAPTURE_VERSION 1
#define LINE_MOST_BYTES (2 * CAPTURE_CHUNK_MOST + 1024)
#define TIME_MOST_S 1e10

struct capture {
    char *path;
    FILE *file;
    size_t line_number;
    json_t *header;
    double last_time, shift_s;
    char line[LINE_MOST_BYTES];
    uint8_t bytes[CAPTURE_CHUNK_MOST];
};

json_t *capture_hex(const uint8_t *bytes, size_t size)
{
    char *text = allocate(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    json_t *hex = json_string(text);
    free(text);
    return hex;
}

static int write_line(FILE *file, json_t *line)
{
    int status = json_dumpf(line, file, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(line);
    return status < 0 || fputc('\n', file) == EOF ? -1 : 0;
}

int capture_write_header(FILE *file, json_t *source)
{
    return write_line(file, json_pack("{si sO}", "capture", CAPTURE_VERSION, "source", source));
}

int capture_write_chunk(FILE *file, const json_t *message)
{
    return write_line(file, json_pack("{sO? sO? sO?}", "time", json_object_get(message, "time"),
                                      "written", json_object_get(message, "written"), "hex",
                                      json_object_get(message, "hex")));
}

static const char *skip_blank(const char *text)
{
    text = skip_byte_order_mark(text);
    return text + strspn(text, " \t\r\n");
}

bool capture_recognise(const char *path)
{
    char start[64] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_json = fread(start, 1, sizeof start - 1, file) > 0 && *skip_blank(start) == '{';
    fclose(file);
    return is_json;
}

static int blame_line(const struct capture *capture, struct problem *problem)
{
    return problem_prefix(problem, "%s:%zu: ", capture->path, capture->line_number);
}

static int read_line(struct capture *capture, json_t **object, struct problem *problem)
{
    do {
        capture->line_number++;
        if (!fgets(capture->line, sizeof capture->line, capture->file))
            return ferror(capture->file) ? problem_set(problem, "%m") : 0;
    } while (!*skip_blank(capture->line) && strchr(capture->line, '\n'));
    if (strlen(capture->line) == sizeof capture->line - 1)
        return problem_set(problem, "the line is longer than %d bytes", LINE_MOST_BYTES - 2);
    json_error_t error;
    *object = json_loads(skip_blank(capture->line), JSON_REJECT_DUPLICATES, &error);
    if (*object)
        return 1;
    return feof(capture->file) ? 0 : problem_set(problem, "%s", error.text);
}

static int read_header(struct capture *capture, struct problem *problem)
{
    if (read_line(capture, &capture->header, problem) < 0)
        return -1;
    json_t *version = json_object_get(capture->header, "capture");
    if (!json_is_number(version) || !json_is_object(capture_source(capture)))
        return problem_set(problem, "not a capture: expected {\"capture\":1,\"source\":{...}}");
    if (json_number_value(version) != CAPTURE_VERSION)
        return problem_set(problem, "a capture of version %g; this program reads version %d",
                           json_number_value(version), CAPTURE_VERSION);
    return 0;
}

struct capture *capture_open(const char *path, struct problem *problem)
{
    struct capture *capture = allocate(1, sizeof *capture);
    capture->path = text_copy(path);
    capture->last_time = -INFINITY;
    capture->file = fopen(path, "re");
    if (!capture->file)
        problem_set(problem, "%s: %m", path);
    else if (read_header(capture, problem) < 0)
        blame_line(capture, problem);
    else
        return capture;
    capture_close(capture);
    return NULL;
}

void capture_close(struct capture *capture)
{
    if (!capture)
        return;
    if (capture->file)
        fclose(capture->file);
    json_decref(capture->header);
    free(capture->path);
    free(capture);
}

const json_t *capture_source(const struct capture *capture)
{
    return json_object_get(capture->header, "source");
}

static int read_hex(const char *hex, uint8_t *bytes, size_t *size, struct problem *problem)
{
    for (*size = 0; *hex; hex += 2) {
        if (!isxdigit((unsigned char)hex[0]) || !isxdigit((unsigned char)hex[1]))
            return problem_set(problem, "'hex' must be pairs of hexadecimal digits");
        bytes[(*size)++] = (uint8_t)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    }
    return 0;
}

static int read_chunk(struct capture *capture, const json_t *object, struct capture_chunk *chunk,
                      struct problem *problem)
{
    const char *hex = NULL;
    *chunk = (struct capture_chunk){.bytes = capture->bytes};
    if (field_require(object, "time", problem) < 0 ||
        field_number(object, "time", -TIME_MOST_S, TIME_MOST_S, &chunk->time, problem) < 0 ||
        field_flag(object, "written", &chunk->written, problem) < 0 ||
        field_text(object, "hex", 2 * CAPTURE_CHUNK_MOST, &hex, problem) < 0)
        return -1;
    if (!hex)
        return problem_set(problem, "'hex' is missing");
    /* Times start again with each session, and a capture may span two. */
    chunk->time += capture->shift_s;
    if (chunk->time < capture->last_time) {
        capture->shift_s += capture->last_time - chunk->time;
        chunk->time = capture->last_time;
    }
    capture->last_time = chunk->time;
    return read_hex(hex, capture->bytes, &chunk->size, problem);
}

int capture_next(struct capture *capture, struct capture_chunk *chunk, struct problem *problem)
{
    json_t *object = NULL;
    int status = read_line(capture, &object, problem);
    if (status > 0 && read_chunk(capture, object, chunk, problem) < 0)
        status = -1;
    json_decref(object);
    return status < 0 ? blame_line(capture, problem) : status;
}
