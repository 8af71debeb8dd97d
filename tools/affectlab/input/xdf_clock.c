#include "tools/affectlab/input/xdf_clock.h"

#include <math.h>
#include <stdbool.h>

/* A slow reply from the network gives an offset that is further out than this, and counts less. */
#define HUBER_S 1e-4
#define FIT_ROUNDS 50
#define RESET_OFFSET_S 1.0
#define RESET_PAUSE_S 5.0

struct line {
    double time, offset, slope;
};

static double line_at(const struct line *line, double time)
{
    return line->offset + line->slope * (time - line->time);
}

/* Huber's loss, by reweighted least squares about the first offset. */
static struct line fit(const struct clock_offset *offsets, size_t count)
{
    struct line line = {offsets->time, offsets->offset};
    for (int round = 0; round < FIT_ROUNDS; round++) {
        double total = 0, x = 0, y = 0, xx = 0, xy = 0;
        for (size_t i = 0; i < count; i++) {
            double miss = fabs(offsets[i].offset - line_at(&line, offsets[i].time));
            double weight = round > 0 && miss > HUBER_S ? HUBER_S / miss : 1;
            double dx = offsets[i].time - offsets->time, dy = offsets[i].offset - offsets->offset;
            total += weight;
            x += weight * dx;
            y += weight * dy;
            xx += weight * dx * dx;
            xy += weight * dx * dy;
        }
        double spread = total * xx - x * x;
        line.slope = spread > 0 ? (total * xy - x * y) / spread : 0;
        line.offset = offsets->offset + (y - line.slope * x) / total;
    }
    return line;
}

/* A reset moves the clock one way and the offset the other. */
static bool is_reset(const struct clock_offset *before, const struct clock_offset *after)
{
    double elapsed = after->time - before->time, change = after->offset - before->offset;
    return elapsed < 0 || (fabs(change) > RESET_OFFSET_S && elapsed + change > 0 &&
                           fabs(elapsed - RESET_PAUSE_S) > RESET_OFFSET_S);
}

/* Where the stamps leave the stretch that ends at `before`: the first that jumps as the clock did,
 * or failing that the first that is nearer to `after`. */
static size_t find_reset(const double *stamps, size_t first, size_t count,
                         const struct clock_offset *before, const struct clock_offset *after)
{
    bool backward = after->time < before->time;
    for (size_t i = first + 1; backward && i < count; i++)
        if (stamps[i] < stamps[i - 1] - RESET_OFFSET_S)
            return i;
    size_t i = first;
    while (i < count && fabs(stamps[i] - before->time) < fabs(stamps[i] - after->time))
        i++;
    return i;
}

void xdf_clock_correct(const struct clock_offset *offsets, size_t offset_count, double *stamps,
                       size_t stamp_count)
{
    size_t stamp = 0;
    for (size_t first = 0, end = 1; first < offset_count; first = end++) {
        while (end < offset_count && !is_reset(&offsets[end - 1], &offsets[end]))
            end++;
        struct line line = fit(offsets + first, end - first);
        size_t stop = end < offset_count
                          ? find_reset(stamps, stamp, stamp_count, &offsets[end - 1], &offsets[end])
                          : stamp_count;
        for (; stamp < stop; stamp++)
            stamps[stamp] += line_at(&line, stamps[stamp]);
    }
}
