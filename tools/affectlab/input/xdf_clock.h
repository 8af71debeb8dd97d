/* Puts an XDF stream's stamps on the recording computer's clock, from the offsets that the recorder
 * measured every few seconds. */
#pragma once

#include <stddef.h>

struct clock_offset {
    double time, offset; /* by the stream's own clock, and what to add to that */
};

/* Fits one robust line to each stretch of offsets between resets of the stream's clock, and adds it
 * to the stamps of that stretch. Both arrays are in the file's order. */
void xdf_clock_correct(const struct clock_offset *offsets, size_t offset_count, double *stamps,
                       size_t stamp_count);
