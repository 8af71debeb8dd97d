#include "daemon/lib/os/log.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/base/printable.h"

void log_line(int priority, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_printable(text);

    /* A reader that has stopped costs a log line, not the recording. */
    struct pollfd output = {STDERR_FILENO, POLLOUT, 0};
    if (poll(&output, 1, 0) == 0)
        return;
    const char *label = priority <= LOG_ERR       ? "error: "
                        : priority == LOG_WARNING ? "warning: "
                                                  : "";
    if (getenv("JOURNAL_STREAM") && getenv("INVOCATION_ID") && getppid() == 1)
        fprintf(stderr, "<%d>%s%s\n", priority, label, text);
    else
        fprintf(stderr, "%s%s\n", label, text);
}
