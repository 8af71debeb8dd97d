/* Preloaded, kills the process as it is about to make write number KILL_AT_WRITE to a file. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    static long count;
    const char *fatal = getenv("KILL_AT_WRITE");
    if (fatal && ++count == strtol(fatal, NULL, 10))
        raise(SIGKILL);
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}
