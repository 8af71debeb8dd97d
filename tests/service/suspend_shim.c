/* Preloaded, it makes the machine seem to have been suspended for as many seconds as the file
 * $SUSPENDED has bytes. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    const char *path = clock_id == CLOCK_BOOTTIME ? getenv("SUSPENDED") : NULL;
    struct stat file;
    if (path && stat(path, &file) == 0)
        tp->tv_sec += file.st_size;
    return result;
}
