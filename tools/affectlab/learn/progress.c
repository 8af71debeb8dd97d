#include "tools/affectlab/learn/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"

#define FIRST_AFTER_S 1.0
#define TERMINAL_EVERY_S 0.25
#define LOG_EVERY_S 10.0
#define CLEAR_LINE "\r\033[K"

void progress_start(struct progress *progress, double total)
{
    double now = monotonic_now();
    *progress = (struct progress){.total = total,
                                  .started_s = now,
                                  .due_s = now + FIRST_AFTER_S,
                                  .terminal = isatty(STDERR_FILENO)};
    pthread_mutex_init(&progress->lock, NULL);
}

static void show(struct progress *progress, double now)
{
    double share = fmin(1, progress->done / progress->total);
    long left_s = lround(ceil((now - progress->started_s) * (1 - share) / share));
    fprintf(stderr, "%s%s: %.0f%% of the run done, about %ld:%02ld left%s",
            progress->terminal ? CLEAR_LINE : "", progress->doing, floor(100 * share), left_s / 60,
            left_s % 60, progress->terminal ? "" : "\n");
    progress->shown = true;
    progress->due_s = now + (progress->terminal ? TERMINAL_EVERY_S : LOG_EVERY_S);
}

void progress_advance(void *context, double amount)
{
    struct progress *progress = context;
    pthread_mutex_lock(&progress->lock);
    progress->done += amount;
    double now = monotonic_now();
    if (now >= progress->due_s && progress->done > 0)
        show(progress, now);
    pthread_mutex_unlock(&progress->lock);
}

void progress_finish(struct progress *progress)
{
    if (progress->shown && progress->terminal)
        fputs(CLEAR_LINE, stderr);
    pthread_mutex_destroy(&progress->lock);
}
