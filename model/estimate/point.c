#include "model/estimate/point.h"

#include <math.h>

struct point point_empty(double time)
{
    struct point point = {time};
    for (int d = 0; d < DIMENSIONS_MOST; d++)
        point.value[d] = NAN;
    return point;
}

size_t point_search(const struct point *points, size_t count, double time)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (points[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool averager_flush(struct averager *averager, struct point *finished)
{
    if (!averager->begun)
        return false;
    *finished = point_empty(averager->last_time);
    for (int d = 0; d < DIMENSIONS_MOST; d++)
        if (averager->count[d])
            finished->value[d] = averager->sum[d] / averager->count[d];
    *averager = (struct averager){0};
    return true;
}

bool averager_push(struct averager *averager, const struct point *input, struct point *finished)
{
    bool later = floor(input->time * POINT_RATE_HZ) > floor(averager->last_time * POINT_RATE_HZ);
    bool done = later && averager_flush(averager, finished);
    for (int d = 0; d < DIMENSIONS_MOST; d++) {
        if (isfinite(input->value[d])) {
            averager->sum[d] += input->value[d];
            averager->count[d]++;
        }
    }
    averager->last_time = input->time;
    averager->begun = true;
    return done;
}
