/* Plays IOM samples into many ptys at 32 Hz, evenly out of step, while subscribing. Then prints
 * "w STATION INDEX CLOCK" for each write and "r STATION TIME CLOCK" for each message of a sample.
 * Arguments: SAMPLES_FILE ADDRESS[,ADDRESS] DESCRIPTOR...; the Nth descriptor is station sN. */
#include <nanomsg/nn.h>
#include <nanomsg/pubsub.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "model/base/memory.h"
#include "proto/json/file.h"

#define SAMPLE_BYTES 22

struct note {
    long station;
    double what, clock;
};

struct notes {
    struct note *items;
    size_t count, capacity;
    int subscriber;
};

static void *listen_until_closed(void *context)
{
    struct notes *notes = context;
    char text[2048];
    for (int size; (size = nn_recv(notes->subscriber, text, sizeof text - 1, 0)) >= 0;) {
        double clock = monotonic_now();
        text[size] = '\0';
        if (strstr(text, "\"age\":0.0}") && notes->count < notes->capacity)
            notes->items[notes->count++] =
                (struct note){strtol(text + strlen("camera/s"), NULL, 10),
                              strtod(strstr(text, "\"time\":") + 7, NULL), clock};
    }
    return NULL;
}

static void sleep_until(double clock)
{
    struct timespec until = {(time_t)clock, (long)((clock - (double)(time_t)clock) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void print_notes(char kind, struct notes *notes)
{
    for (const struct note *note = notes->items; note < notes->items + notes->count; note++)
        printf("%c %ld %.6f %.7f\n", kind, note->station, note->what, note->clock);
    free(notes->items);
}

int main(int argc, char **argv)
{
    struct problem problem;
    size_t size;
    char *samples = argc > 3 ? file_read(argv[1], 1 << 24, &size, &problem) : NULL;
    if (!samples)
        return 2;
    size_t stations = (size_t)argc - 3, total = size / SAMPLE_BYTES * stations;
    struct notes writes = {allocate(total, sizeof(struct note))};
    struct notes reads = {allocate(2 * total, sizeof(struct note)), .capacity = 2 * total,
                          .subscriber = nn_socket(AF_SP, NN_SUB)};
    nn_setsockopt(reads.subscriber, NN_SUB, NN_SUB_SUBSCRIBE, "camera/s", 8);
    for (char *address; (address = strsep(&argv[2], ","));)
        nn_connect(reads.subscriber, address);
    pthread_t listener;
    pthread_create(&listener, NULL, listen_until_closed, &reads);

    double start = monotonic_now() + 0.5;
    for (size_t i = 0; i < total; i++) {
        size_t station = i % stations, index = i / stations;
        sleep_until(start + (double)i / (double)stations / 32);
        struct note note = {(long)station, (double)index, monotonic_now()};
        int port = (int)strtol(argv[3 + station], NULL, 10);
        if (write(port, samples + index * SAMPLE_BYTES, SAMPLE_BYTES) == SAMPLE_BYTES)
            writes.items[writes.count++] = note;
    }
    sleep_until(monotonic_now() + 0.5);
    nn_close(reads.subscriber);
    pthread_join(listener, NULL);
    print_notes('w', &writes);
    print_notes('r', &reads);
    free(samples);
    return 0;
}
