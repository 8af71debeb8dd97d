/* What else is known about the players, and how it lines up with the clusters. */
#pragma once

#include "proto/files/table.h"
#include "tools/affectlab/cluster/cohort.h"

/* Adds this row's cells, but for `player` and the `skipped` columns. An attribute that differs
 * between one player's rows describes recordings, and is set to null. */
int attributes_read_row(json_t *attributes, struct table *table, const char *const *skipped,
                        size_t skipped_count, struct problem *problem);
/* For players already read. Warns of rows about anybody else, and fails if all are. */
int attributes_read_file(struct cohort *cohort, const char *path, struct problem *problem);

/* Per attribute: `p`, `p_holm`, and either `means` by cluster or, per value, `counts`. */
json_t *attributes_compare(const struct cohort *cohort, const struct grouping *grouping,
                           uint64_t seed);
