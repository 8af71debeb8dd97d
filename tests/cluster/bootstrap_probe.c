/* bootstrap_probe MATRIX.csv LINKAGE DRAWS: pvclust's job with Manhattan distances, on one thread.
 * Columns p0, p1, ... are clustered and rows resampled. Prints the merges and the processor time.
 */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "model/analysis/cluster/bootstrap.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/table.h"

static double *read_matrix(struct table *table, size_t players, size_t *rows)
{
    struct problem problem;
    double *values = NULL;
    size_t capacity = 0;
    for (*rows = 0; table_next(table, &problem) > 0; ++*rows) {
        values = reserve(values, &capacity, (*rows + 1) * players, sizeof *values);
        for (size_t i = 0; i < players; i++)
            table_number(table, i, &values[*rows * players + i], &problem);
    }
    return values;
}

static struct distances manhattan(const double *values, size_t players, size_t rows)
{
    struct distances distances = distances_create(players, rows);
    for (size_t row = 0; row < rows; row++, values += players)
        for (size_t i = 1, pair = 0; i < players; i++)
            for (size_t j = 0; j < i; j++, pair++)
                if (!isnan(values[i] - values[j]))
                    distances_set(&distances, row, pair, rows * fabs(values[i] - values[j]), 1);
    distances_finish(&distances);
    return distances;
}

static json_t *describe_node(size_t node, size_t players)
{
    return node < players ? json_sprintf("p%zu", node) : json_integer(node - players);
}

int main(int argc, char **argv)
{
    struct problem problem;
    struct table *table = argc == 4 ? table_open(argv[1], "p0", &problem) : NULL;
    if (!table)
        return 1;
    size_t players = table_column_count(table), rows;
    double *values = read_matrix(table, players, &rows);
    table_close(table);
    enum linkage linkage = name_find(argv[2], linkage_names, LINKAGE_COUNT);

    clock_t start = clock();
    struct distances distances = manhattan(values, players, rows);
    float *matrix = distances_matrix(&distances);
    struct merge *merges = tree_build(matrix, players, linkage);
    struct support *support =
        bootstrap_run(&distances, merges, linkage, strtoul(argv[3], NULL, 10), 1, 1);
    json_t *list = json_array();
    json_t *result =
        json_pack("{sf so}", "seconds", (double)(clock() - start) / CLOCKS_PER_SEC, "merges", list);
    for (size_t m = 0; m + 1 < players; m++)
        json_array_append_new(list, json_pack("{so so sf}", "left",
                                              describe_node(merges[m].left, players), "right",
                                              describe_node(merges[m].right, players), "height",
                                              (double)merges[m].height));
    json_dumpf(result, stdout, 0);
    json_decref(result);
    distances_release(&distances);
    free(values);
    free(matrix);
    free(merges);
    free(support);
    return 0;
}
