#include "model/base/quantile.h"

#include <math.h>
#include <stdlib.h>

int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sample_sort(double *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, compare_doubles);
}

double sorted_quantile(const double *sorted, size_t count, double probability)
{
    if (!count)
        return NAN;
    double position = probability * (count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

/* Hoare's selection: afterwards no value before `rank` is larger than it, nor any after smaller. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[rank];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (pivot < values[down])
                down--;
            if (up <= down) {
                double held = values[up];
                values[up++] = values[down];
                values[down--] = held;
            }
        }
        low = down < rank ? up : low;
        high = rank < up ? down : high;
    }
}

double sample_median(double *values, size_t count)
{
    if (!count)
        return NAN;
    size_t middle = count / 2;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)middle);
    if (count % 2)
        return values[middle];
    double below = values[0];
    for (size_t i = 1; i < middle; i++)
        below = values[i] > below ? values[i] : below;
    return (below + values[middle]) / 2;
}
