/* Reading whole files, and JSON ones. */
#pragma once

#include <jansson.h>
#include <stddef.h>

#include "model/base/problem.h"

/* Refuses a file over `most_bytes` and repeated keys. Errors name the file and line. */
json_t *json_file_read(const char *path, size_t most_bytes, struct problem *problem);
/* The same from the file's bytes. */
json_t *json_file_parse(const char *path, const char *text, size_t size, struct problem *problem);

/* What follows the UTF-8 byte order mark with which `text` may start. */
const char *skip_byte_order_mark(const char *text);
/* The whole of a file, less any UTF-8 byte order mark, with a NUL after it. Free it. */
char *file_read(const char *path, size_t most_bytes, size_t *size, struct problem *problem);
