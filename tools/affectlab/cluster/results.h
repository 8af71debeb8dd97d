/* All that one run found, and the ways of showing it. */
#pragma once

#include <stdio.h>

#include "model/analysis/cluster/bootstrap.h"
#include "model/analysis/cluster/held_out.h"
#include "tools/affectlab/cluster/cohort.h"
#include "tools/report/report.h"

struct results {
    const struct cohort *cohort;
    struct grouping_options options;
    size_t draws;
    struct grouping *grouping;
    /* These stay empty when players were only placed among existing clusters. */
    struct merge *merges;
    struct support *support;
    struct held_out held_out;
    json_t *attributes, *what_if; /* the second may be NULL */
};

/* Whether reactions to the real events stand out from those at shifted times. */
bool results_events_matter(const struct results *results);
/* In the units of the clusters' model. */
double results_mean_change(const struct results *results, const struct tally *changes,
                           int dimension);
/* A sentence or two. Free it. */
char *results_verdict(const struct results *results);
/* A list of sentences on what the data cannot support. */
json_t *results_cautions(const struct results *results);
/* The AU value of the branch that holds just this cluster's players; NaN if none does. */
double results_cluster_au(const struct results *results, size_t cluster);
/* The name of a dimension, marked if it is a proxy. Borrowed. */
const char *dimension_label(const struct clusters *clusters, int dimension);

json_t *results_to_json(const struct results *results);
void results_print(const struct results *results);
/* CSV, for other programs: each reaction, and each pair's distance and weight in each row. */
void results_write_reactions(const struct results *results, FILE *file);
void results_write_distances(const struct results *results, FILE *file);

int results_write_page(const struct results *results, const char *path, struct problem *problem);
