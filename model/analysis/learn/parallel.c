#include "model/analysis/learn/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct loop {
    atomic_size_t next;
    size_t count;
    parallel_task *task;
    void *context;
};

static void *work(void *shared)
{
    struct loop *loop = shared;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->task(loop->context, index);
    return NULL;
}

static int core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void parallel_for(size_t count, int threads, parallel_task *task, void *context)
{
    struct loop loop = {.count = count, .task = task, .context = context};
    size_t wanted = threads > 0 ? threads : core_count();
    pthread_t helpers[THREADS_MOST];
    size_t started = 0;
    /* The caller works too, so a thread that cannot start only costs time. */
    while (started + 1 < wanted && started + 1 < count && started < THREADS_MOST &&
           pthread_create(&helpers[started], NULL, work, &loop) == 0)
        started++;
    work(&loop);
    while (started)
        pthread_join(helpers[--started], NULL);
}
