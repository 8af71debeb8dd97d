/* Two doubles that are computed at once. Every processor gives the same sums, since their order is
 * written out. */
#pragma once

#include <stdint.h>
#include <string.h>

typedef double lanes __attribute__((vector_size(2 * sizeof(double))));
typedef int64_t lanes_mask __attribute__((vector_size(sizeof(lanes)))); /* -1 where true */

static inline lanes lanes_at(const double *values)
{
    lanes loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static inline lanes lanes_abs(lanes value)
{
    return (lanes)((lanes_mask)value & INT64_MAX);
}

static inline double lanes_sum(lanes value)
{
    return value[0] + value[1];
}
