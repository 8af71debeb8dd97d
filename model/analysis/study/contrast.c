#include "model/analysis/study/contrast.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

typedef struct interval grouped_interval(const double *totals, const double *sizes, size_t groups);

static struct contrast contrast(const struct observation *observations, size_t count, double even,
                                grouped_interval *interval)
{
    if (count == 0)
        return (struct contrast){0, {NAN, NAN, NAN}, NAN};
    double *totals = allocate(count, sizeof *totals), *sizes = allocate(count, sizeof *sizes);
    size_t groups = 0;
    for (size_t i = 0; i < count; i++) {
        groups += i == 0 || observations[i].participant != observations[i - 1].participant;
        totals[groups - 1] += observations[i].value;
        sizes[groups - 1]++;
    }
    size_t above = 0, below = 0;
    for (size_t i = 0; i < groups; i++) {
        above += totals[i] > even * sizes[i];
        below += totals[i] < even * sizes[i];
    }
    struct contrast result = {groups, interval(totals, sizes, groups),
                              fmin(1, 2 * sign_test(above, below))};
    free(totals);
    free(sizes);
    return result;
}

struct contrast contrast_shares(const struct observation *observations, size_t count)
{
    return contrast(observations, count, 0.5, grouped_share_interval);
}

struct contrast contrast_differences(const struct observation *observations, size_t count)
{
    return contrast(observations, count, 0, grouped_mean_interval);
}
