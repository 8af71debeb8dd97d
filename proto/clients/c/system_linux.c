#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "system.h"

int system_error(void)
{
    return errno == EAGAIN || errno == EINPROGRESS || errno == EINTR ? 0 : errno;
}

const char *system_error_text(int error)
{
    return strerror(error);
}

int system_connect(int *descriptor, const struct sockaddr *address, socklen_t size)
{
    *descriptor = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return *descriptor < 0 || connect(*descriptor, address, size) < 0 ? system_error() : 0;
}

int system_poll(struct pollfd *watched, size_t count, int milliseconds)
{
    return poll(watched, count, milliseconds);
}

void system_close(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

int system_flag_open(void)
{
    return eventfd(0, EFD_CLOEXEC);
}

void system_flag_raise(int flag)
{
    eventfd_write(flag, 1);
}

bool system_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* The game's signals are not for this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool system_wait(pthread_cond_t *changed, pthread_mutex_t *lock, double deadline)
{
    struct timespec until = {(time_t)deadline, (long)((deadline - floor(deadline)) * 1e9)};
    return pthread_cond_clockwait(changed, lock, CLOCK_MONOTONIC, &until) == 0;
}

bool system_random(void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0;
}
