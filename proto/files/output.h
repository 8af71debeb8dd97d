/* Every file and folder that a command writes. Each is made as part-PID-NAME and then renamed, so
 * a failure, a crash or Ctrl-C leaves the old one or the new. For one thread only.
 *
 *     FILE *file = output_open(NULL, path, problem);
 *     return output_close(file, file ? write_rows(file, problem) : -1, problem);
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "model/base/problem.h"

/* Opens FOLDER/NAME, or with no folder NAME, compressed if that ends in .gz. It writes through a
 * link or into a device, and never over what output_check_target refuses. */
FILE *output_open(const char *folder, const char *name, struct problem *problem);
/* The same for a model, which the daemon's user must be able to read: only the umask limits it. */
FILE *output_open_shared(const char *path, struct problem *problem);
/* Gives the file its name, unless `result` is -1 or a write failed. NULL is allowed. */
int output_close(FILE *file, int result, struct problem *problem);

/* Names a file that the command reads, and so must not replace. NULL is allowed. */
void output_spare(const char *path);
/* What output_open does first: fails for a spared file, an SQLite file, or one named as if it were
 * part of an SQLite file. */
int output_check_target(const char *path, struct problem *problem);

/* A whole file, by output_open. */
int output_write(const char *path, const void *bytes, size_t size, struct problem *problem);
/* A model's JSON, by output_open_shared. */
int output_write_json(const char *path, const json_t *value, struct problem *problem);

enum draft_kind {
    DRAFT_FILE,   /* replaces nothing */
    DRAFT_FOLDER, /* replaces only an empty folder */
};

/* For what is not written as a stream. Makes it empty, and returns its path for now, or NULL. */
const char *draft_begin(const char *path, enum draft_kind kind, struct problem *problem);
/* Renames the draft if `result` is 0, and else removes it. NULL is allowed. */
int draft_end(const char *draft, int result, struct problem *problem);

/* From now on, output is for its owner, and for the group of the file at `path` if that may read
 * it. Reading a database calls this. */
void output_keep_private(const char *path);
/* The same for a new, empty file that the shell opened. */
void output_protect_redirection(FILE *file);
