/* Independent tasks on several cores. Plain threads, since ThreadSanitizer cannot see into libgomp.
 */
#pragma once

#include <stddef.h>

#define THREADS_MOST 256

typedef void parallel_task(void *context, size_t index);

/* Runs tasks 0 to count - 1, starting them in order, and returns when all have finished.
 * `threads` is 0 for one per core. Results are the same at any thread count provided that a task
 * writes only its own slot and takes its random stream from `index`. */
void parallel_for(size_t count, int threads, parallel_task *task, void *context);
