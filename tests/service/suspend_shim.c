/* Preloaded, it makes the machine seem to have been suspended for as many seconds as the file
 * $SUSPENDED has bytes. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    const char *path = clock == CLOCK_BOOTTIME ? getenv("SUSPENDED") : NULL;
    struct stat file;
    if (path && stat(path, &file) == 0)
        time->tv_sec += file.st_size;
    return result;
}
