/* Plays IOM samples into many ptys at 32 Hz, evenly out of step, while subscribing. Then writes
 * records of four doubles: (0, STATION, INDEX, CLOCK) for each write, and (1, STATION, TIME, CLOCK)
 * for each message of a sample.
 * Arguments: SAMPLES_FILE ADDRESS[,ADDRESS] SPREAD DESCRIPTOR...; the Nth descriptor is station sN,
 * and they begin one after another within SPREAD sample periods. */
#include <arpa/inet.h>
#include <nanomsg/nn.h>
#include <nanomsg/pubsub.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "model/base/memory.h"
#include "proto/json/file.h"

#define SAMPLE_BYTES 22
/* Beyond this, nanomsg's subscriber would need a core of its own. */
#define NANOMSG_STATIONS_MOST 8

struct note {
    double received, station, what, clock;
};

struct notes {
    struct note *items;
    size_t count, capacity;
    int subscriber;
};

static void note_message(struct notes *notes, const char *text)
{
    double clock = monotonic_now();
    if (strstr(text, "\"age\":0.0}") && notes->count < notes->capacity)
        notes->items[notes->count++] =
            (struct note){1, strtod(text + strlen("camera/s"), NULL),
                          strtod(strstr(text, "\"time\":") + 7, NULL), clock};
}

static void *listen_with_nanomsg(void *context)
{
    struct notes *notes = context;
    char text[2048];
    for (int size; (size = nn_recv(notes->subscriber, text, sizeof text - 1, 0)) >= 0;) {
        text[size] = '\0';
        note_message(notes, text);
    }
    return NULL;
}

/* As the shipped clients do: a greeting each way, and then each message after its length. */
static void *listen_directly(void *context)
{
    struct notes *notes = context;
    FILE *stream = fdopen(notes->subscriber, "r");
    static char buffer[1 << 16], text[2048];
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    bool greeted =
        send(notes->subscriber, "\0SP\0\0\x21\0", 8, 0) == 8 && fread(text, 8, 1, stream);
    for (uint64_t size; greeted && fread(&size, sizeof size, 1, stream);) {
        size = be64toh(size);
        if (size >= sizeof text || !fread(text, size, 1, stream))
            break;
        text[size] = '\0';
        note_message(notes, text);
    }
    fclose(stream);
    return NULL;
}

static int subscribe_with_nanomsg(char *addresses)
{
    int subscriber = nn_socket(AF_SP, NN_SUB);
    nn_setsockopt(subscriber, NN_SUB, NN_SUB_SUBSCRIBE, "camera/s", 8);
    for (char *address; (address = strsep(&addresses, ","));)
        nn_connect(subscriber, address);
    return subscriber;
}

static int subscribe_directly(const char *address)
{
    uint16_t port = (uint16_t)strtol(strrchr(address, ':') + 1, NULL, 10);
    struct sockaddr_in peer = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int subscriber = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(subscriber, (struct sockaddr *)&peer, sizeof peer) < 0)
        exit(1);
    return subscriber;
}

static void sleep_until(double clock)
{
    struct timespec until = {(time_t)clock, (long)((clock - (double)(time_t)clock) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void write_notes(struct notes *notes)
{
    fwrite(notes->items, sizeof *notes->items, notes->count, stdout);
    free(notes->items);
}

int main(int argc, char **argv)
{
    struct problem problem;
    size_t size;
    char *samples = argc > 4 ? file_read(argv[1], 1 << 24, &size, &problem) : NULL;
    if (!samples)
        return 2;
    size_t stations = (size_t)argc - 4, total = size / SAMPLE_BYTES * stations;
    size_t spread = strtoul(argv[3], NULL, 10);
    bool direct = stations > NANOMSG_STATIONS_MOST;
    struct notes writes = {allocate(total, sizeof(struct note))};
    struct notes reads = {allocate(2 * total, sizeof(struct note)), .capacity = 2 * total,
                          .subscriber = direct ? subscribe_directly(argv[2])
                                               : subscribe_with_nanomsg(argv[2])};
    pthread_t listener;
    pthread_create(&listener, NULL, direct ? listen_directly : listen_with_nanomsg, &reads);

    double start = monotonic_now() + 0.5;
    for (size_t i = 0; i < total + spread * stations; i++) {
        size_t station = i % stations, index = i / stations - station % spread;
        if (index >= size / SAMPLE_BYTES) /* also before its start, by wrapping around */
            continue;
        sleep_until(start + (double)i / (double)stations / 32);
        struct note note = {0, (double)station, (double)index, monotonic_now()};
        int port = (int)strtol(argv[4 + station], NULL, 10);
        if (write(port, samples + index * SAMPLE_BYTES, SAMPLE_BYTES) == SAMPLE_BYTES)
            writes.items[writes.count++] = note;
    }
    sleep_until(monotonic_now() + 0.5);
    if (direct)
        shutdown(reads.subscriber, SHUT_RDWR);
    else
        nn_close(reads.subscriber);
    pthread_join(listener, NULL);
    write_notes(&writes);
    write_notes(&reads);
    free(samples);
    return 0;
}
