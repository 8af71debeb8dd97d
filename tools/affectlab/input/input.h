/* How every command reads a recording, in any format and with the same options and warnings. It is
 * read whole before its first sample is given, so a bad file gives no results at all.
 *
 *     struct input_file *input = input_open(path, problem);      (with RECORDING_OPTIONS in the
 * table) while (input && input_next(input, &sample, problem) > 0) ... input_close(input);
 *
 * A text table keeps its own times. In the other formats the first sample is at 0. */
#pragma once

#include <popt.h>

#include "tools/affectlab/input/reader.h"

extern struct recording_options recording_options;
extern const struct poptOption recording_option_table[], column_option_table[];

#define RECORDING_OPTIONS                                                                          \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)recording_option_table, 0, "Reading a recording:" \
    }
/* Without --rate and --format, for a command that reads text tables only and has its own rate. */
#define COLUMN_OPTIONS                                                                             \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)column_option_table, 0, "Reading a recording:"    \
    }

/* For a command's check of its options. input_open makes it too. */
int input_check_options(struct problem *problem);
/* Reads it as the command's options say, and prints the warnings. */
struct input_file *input_open(const char *path, struct problem *problem);
/* The same, but the warnings wait in `input->warnings`. */
struct input_file *input_read(const char *path, struct problem *problem);
/* Prints and forgets those that wait. */
void input_print_warnings(struct input_file *input);
/* NULL is allowed. */
void input_close(struct input_file *input);

/* Whether the channel has any value. */
bool input_has(const struct input_file *input, enum channel channel);
/* 1, 0 at the end, or -1. After the end it starts again. */
int input_next(struct input_file *input, struct sample *sample, struct problem *problem);
/* The same, with what the file had before it was converted. */
int input_next_whole(struct input_file *input, struct spooled_sample *sample,
                     struct problem *problem);
/* The game's numbers that are new by a sample's time, for an `input` change; or NULL. */
json_t *input_game_numbers(struct input_file *input, double time);
/* If its times count from 1970, makes the first sample's time 0. */
void input_start_at_zero(struct input_file *input);
