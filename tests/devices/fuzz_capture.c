#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/files/capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("capture", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct problem problem;
    struct capture *capture = capture_recognise(path) ? capture_open(path, &problem) : NULL;
    struct capture_chunk chunk;
    for (double time = -1e300; capture && capture_next(capture, &chunk, &problem) > 0;
         time = chunk.time)
        if (!(chunk.time >= time))
            abort();
    capture_close(capture);
    close(file);
    return 0;
}
