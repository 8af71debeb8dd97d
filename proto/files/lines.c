#include "proto/files/lines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/json/file.h"

struct lines lines_open(int descriptor)
{
    return (struct lines){required(gzdopen(descriptor, "rb"))};
}

void lines_close(struct lines *lines)
{
    for (size_t i = 0; i < lines->kept_count; i++)
        free(lines->kept[i]);
    free((void *)lines->kept);
    free(lines->text);
    gzclose(lines->file);
}

int lines_fail_long(struct problem *problem)
{
    return problem_set(problem, "a row is over the limit of %d bytes; is a quote left open?",
                       LINE_MOST_BYTES);
}

static int read_byte(struct lines *lines)
{
    int byte = gzgetc(lines->file);
    if (byte != '\0' || lines->count == 0)
        return byte;
    /* A power cut can leave zeros at the end of a file. */
    while (byte == '\0')
        byte = gzgetc(lines->file);
    return byte == EOF ? EOF : '\0';
}

static int check_end(const struct lines *lines, struct problem *problem)
{
    int error;
    gzerror(lines->file, &error);
    if (error == Z_OK)
        return 0;
    return problem_set(problem, "%s",
                       error == Z_ERRNO ? strerror(errno) : "the compressed data is damaged");
}

/* Not getline, which has no limit and does not end a line at a bare CR. */
int lines_next(struct lines *lines, struct problem *problem)
{
    if (lines->count < lines->kept_count) {
        const char *line = lines->kept[lines->count++];
        lines->length = strlen(line);
        memcpy(lines->text, line, lines->length + 1);
        return 1;
    }
    size_t length = 0;
    int byte = read_byte(lines);
    if (byte == '\n' && lines->after_return)
        byte = read_byte(lines);
    for (;; byte = read_byte(lines)) {
        if (length + 2 > lines->capacity) {
            if (length >= LINE_MOST_BYTES - 2)
                return lines_fail_long(problem);
            lines->text = reserve(lines->text, &lines->capacity, length + 2, 1);
        }
        if (byte == EOF || byte == '\n' || byte == '\r')
            break;
        if (byte == '\0')
            return problem_set(problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
        lines->text[length++] = (char)byte;
    }
    if (byte == EOF && check_end(lines, problem) != 0)
        return -1;
    if (byte == EOF && length == 0)
        return 0;
    lines->after_return = byte == '\r';
    lines->text[length++] = '\n';
    lines->text[length] = '\0';
    if (lines->count++ == 0) {
        const char *start = skip_byte_order_mark(lines->text);
        length -= (size_t)(start - lines->text);
        memmove(lines->text, start, length + 1);
    }
    if (byte == EOF)
        lines->unended = lines->count;
    lines->length = length;
    return 1;
}

void lines_keep(struct lines *lines)
{
    if (lines->count <= lines->kept_count)
        return;
    lines->kept = (char **)reserve((void *)lines->kept, &lines->kept_capacity,
                                   lines->kept_count + 1, sizeof *lines->kept);
    lines->kept[lines->kept_count++] = text_copy(lines->text);
}
