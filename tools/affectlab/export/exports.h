/* The forms in which sessions leave (docs/data.md). */
#pragma once

#include <stdio.h>

#include "daemon/lib/store/trials.h"
#include "proto/files/table_writer.h"

struct export
{
    sqlite3 *database;
    json_t *sessions; /* as selection_sessions gives them */
    struct trial_rules rules;
    struct trial_set trials; /* once export_load_trials has run */
};

int export_table(struct export *export, const char *name, FILE *file, struct problem *problem);
int export_all_tables(struct export *export, const char *folder, struct problem *problem);
int export_bids(struct export *export, const char *folder, const char *task,
                struct problem *problem);
int export_plt(struct export *export, const char *folder, struct problem *problem);

/* Replays the chosen sessions, unless that is done already. */
int export_load_trials(struct export *export, struct problem *problem);
int export_trial_table(struct export *export, FILE *file, struct problem *problem);

/* A statement's column names, or its current row, from column `first` on. Neither ends the row. */
void export_put_names(struct table_writer *writer, sqlite3_stmt *rows, int first);
void export_put_row(struct table_writer *writer, sqlite3_stmt *rows, int first);
