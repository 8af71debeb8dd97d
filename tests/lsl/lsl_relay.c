/* The peer for latency. `send PORT` reads a port and pushes to the stream "relay" at once.
 * `listen NAME` prints "FIRST_VALUE STAMP CLOCK" for each sample, until the stream pauses. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lsl/library.h"

#define SAMPLE_BYTES 22
#define CHANNELS 4 /* as the camera outlet has */
#define STREAMS_MOST 16

static int relay(const char *path)
{
    int port = open(path, O_RDONLY | O_NOCTTY);
    lsl_outlet outlet = lsl.create_outlet(
        lsl.create_streaminfo("relay", "Control", CHANNELS, 32, cft_double64, "relay"), 0, 360);
    char sample[SAMPLE_BYTES];
    for (double values[CHANNELS] = {0}; read(port, sample, sizeof sample) > 0; values[0]++)
        lsl.push_sample_dt(outlet, values, 0);
    return 0;
}

static lsl_streaminfo find(const char *name)
{
    lsl_continuous_resolver resolver = lsl.create_continuous_resolver(5);
    lsl_streaminfo streams[STREAMS_MOST];
    sleep(2);
    int count = lsl.resolver_results(resolver, streams, STREAMS_MOST);
    lsl.destroy_continuous_resolver(resolver);
    for (int i = 0; i < count; i++)
        if (strcmp(lsl.get_name(streams[i]), name) == 0)
            return streams[i];
    return NULL;
}

static int listen_to(const char *name)
{
    lsl_streaminfo stream = find(name);
    if (!stream)
        return 1;
    int32_t error;
    lsl_inlet inlet = lsl.create_inlet(stream, 360, 0, 0);
    lsl.open_stream(inlet, 10, &error);
    puts("ready");
    fflush(stdout);
    double values[CHANNELS], stamp;
    while ((stamp = lsl.pull_sample_d(inlet, values, CHANNELS, 4, &error)) != 0)
        printf("%.0f %.6f %.7f\n", values[0], stamp, monotonic_now());
    lsl.destroy_inlet(inlet);
    return 0;
}

int main(int argc, char **argv)
{
    struct problem problem;
    if (argc != 3 || liblsl_load(&problem) < 0)
        return 2;
    return strcmp(argv[1], "send") == 0 ? relay(argv[2]) : listen_to(argv[2]);
}
