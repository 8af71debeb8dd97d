/* affectlab emulate: a sensor on a pty, for trying the real drivers without hardware. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/port.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/capture.h"
#include "tools/affectlab/devices/performance.h"
#include "tools/affectlab/devices/wire.h"
#include "tools/affectlab/input/input.h"
#include "tools/command/command.h"

#define SETTLE_S 1.0 /* for a new host to set its baud rate */

static char *driver, *link_path, *framing;
static double rate_hz, speed = 1, seconds = INFINITY, drift_ppm, burst_ms, noise;
static int baud, loops, emg;
static long seed = 1;

static const struct poptOption options[] = {
    {"driver", 0, POPT_ARG_STRING, &driver, 0, "iom (the default), lines, bitalino or shimmer",
     "NAME"},
    {"link", 0, POPT_ARG_STRING, &link_path, 0, "keep a link to the pty here", "PATH"},
    {"seed", 0, POPT_ARG_LONG, &seed, 0, "which simulated player, and which noise (default: 1)",
     "N"},
    {"emg", 0, POPT_ARG_NONE, &emg, 0, "give the simulated player facial EMG"},
    {"speed", 0, POPT_ARG_DOUBLE, &speed, 0, "times real time (default: 1)", "X"},
    {"seconds", 0, POPT_ARG_DOUBLE, &seconds, 0, "stop after this much signal", "S"},
    {"loop", 0, POPT_ARG_NONE, &loops, 0, "repeat the recording"},
    {"rate", 0, POPT_ARG_DOUBLE, &rate_hz, 0, "of iom or lines (default: 31.25 or 100)", "HZ"},
    {"framing", 0, POPT_ARG_STRING, &framing, 0, "of iom: text (the default) or reports", "KIND"},
    {"baud", 0, POPT_ARG_INT, &baud, 0, "what the host must set (default: 115200; any for iom)",
     "N"},
    {"drift", 0, POPT_ARG_DOUBLE, &drift_ppm, 0, "run the device's clock fast", "PPM"},
    {"burst", 0, POPT_ARG_DOUBLE, &burst_ms, 0, "hold bytes back and send them this often", "MS"},
    {"spoil", 0, POPT_ARG_DOUBLE, &noise, 0, "spoil this share of the bytes", "SHARE"},
    COLUMN_OPTIONS,
    POPT_TABLEEND,
};

static const struct device_model *const models[] = {&iom_model, &lines_model, &bitalino_model,
                                                    &shimmer_model};

static volatile sig_atomic_t stopped, stalled, unplugged;

struct emulator {
    struct wire wire;
    const struct device_model *model; /* NULL when playing a capture */
    struct device device;
    struct performance *performance;
    struct capture *capture;
    struct capture_chunk chunk;

    bool begun; /* the signal runs from the first time that a host listens */
    double hosted_since;
    double began; /* on the clock */
    double time;  /* of the next sample or chunk, since the signal began */
};

static void on_signal(int number)
{
    if (number == SIGUSR1)
        stalled = !stalled;
    else if (number == SIGUSR2)
        unplugged = !unplugged;
    else
        stopped = true;
}

static double due_clock(const struct emulator *emulator)
{
    return emulator->began + emulator->time / speed;
}

static int play_sample(struct emulator *emulator, struct problem *problem)
{
    struct device *device = &emulator->device;
    struct inputs inputs;
    int status = performance_at(emulator->performance, emulator->time, &inputs, problem);
    struct output frame = {0};
    if (status > 0 && device->streaming)
        emulator->model->encode(device, &inputs, &frame);
    if (!stalled)
        wire_send(&emulator->wire, frame.bytes, frame.size);
    device->count++;
    emulator->time += 1 / (device->rate_hz * (1 + drift_ppm / 1e6));
    return status;
}

static int play_chunk(struct emulator *emulator, struct problem *problem)
{
    struct capture_chunk *chunk = &emulator->chunk;
    if (!chunk->written && !stalled)
        wire_send(&emulator->wire, chunk->bytes, chunk->size);
    double time = chunk->time;
    bool first = chunk->bytes == NULL;
    int status = capture_next(emulator->capture, chunk, problem);
    emulator->time += first ? 0 : chunk->time - time;
    return status;
}

static void obey_host(struct emulator *emulator, double wait_s)
{
    uint8_t bytes[256];
    size_t size = wire_receive(&emulator->wire, bytes, sizeof bytes, wait_s);
    for (size_t i = 0; i < size && !stalled && emulator->model && emulator->model->receive; i++) {
        struct output reply = {0};
        emulator->model->receive(&emulator->device, bytes[i], &reply);
        wire_send(&emulator->wire, reply.bytes, reply.size);
    }
}

static int plug(struct emulator *emulator, struct problem *problem)
{
    if (wire_plug(&emulator->wire, problem) < 0)
        return -1;
    emulator->device.streaming = !emulator->model || !emulator->model->receive;
    emulator->device.count = emulator->device.command_size = 0;
    printf("%s\n", link_path ? link_path : emulator->wire.node);
    fflush(stdout);
    return 0;
}

static bool host_listens(struct emulator *emulator, double now)
{
    if (!wire_has_host(&emulator->wire)) {
        emulator->hosted_since = now;
        return false;
    }
    return emulator->device.streaming &&
           (wire_baud_matches(&emulator->wire) || now > emulator->hosted_since + SETTLE_S);
}

/* 1 to go on, 0 at the end, or -1. */
static int turn(struct emulator *emulator, struct problem *problem)
{
    struct wire *wire = &emulator->wire;
    if (unplugged)
        wire_unplug(wire);
    else if (wire->master < 0 && plug(emulator, problem) < 0)
        return -1;
    double now = monotonic_now();
    if (!emulator->begun) {
        emulator->began = now;
        emulator->begun = host_listens(emulator, now);
    }
    int status = 1;
    while (status > 0 && emulator->begun && due_clock(emulator) <= now && !stopped &&
           wire->waiting_size < WIRE_BUFFER_BYTES - CAPTURE_CHUNK_MOST)
        status = emulator->time >= seconds ? 0
                 : emulator->model         ? play_sample(emulator, problem)
                                           : play_chunk(emulator, problem);
    wire_flush(wire, now);
    bool on_time = emulator->begun && due_clock(emulator) > now;
    obey_host(emulator, on_time ? due_clock(emulator) - monotonic_now() : 0.005);
    return status;
}

static int perform(struct emulator *emulator, struct problem *problem)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    emulator->hosted_since = monotonic_now();
    int status = 1;
    while (status > 0 && !stopped)
        status = turn(emulator, problem);
    /* Hanging up would discard what the host has not yet read. */
    while (status == 0 && !stopped && !wire_drained(&emulator->wire)) {
        wire_flush(&emulator->wire, INFINITY);
        obey_host(emulator, 0.01);
    }
    wire_unplug(&emulator->wire);
    return status;
}

static const char *misuse_of_numbers(void)
{
    if (!(speed >= 0.01 && speed <= 1e6))
        return "--speed must be from 0.01 to 1000000";
    if (!(rate_hz == 0 || (rate_hz >= 1 && rate_hz <= 10000)))
        return "--rate must be from 1 to 10000";
    if (!(seconds > 0))
        return "--seconds must be above 0";
    if (!(fabs(drift_ppm) <= 2e5))
        return "--drift must be from -200000 to 200000";
    if (!(burst_ms >= 0 && burst_ms <= 10000))
        return "--burst must be from 0 to 10000";
    if (!(noise >= 0 && noise <= 1))
        return "--spoil must be from 0 to 1";
    return baud && !port_speed_code(baud) ? "--baud must be a standard rate, such as 9600" : NULL;
}

static int choose_device(struct emulator *emulator, struct problem *problem)
{
    const char *names[COUNT_OF(models)];
    for (size_t i = 0; i < COUNT_OF(models); i++)
        names[i] = models[i]->name;
    int index = name_choose("driver", driver ? driver : "iom", names, COUNT_OF(names), problem);
    int kind =
        name_choose("framing", framing ? framing : "text", framing_names, FRAMING_COUNT, problem);
    if (index < 0 || kind < 0)
        return -1;
    const struct device_model *model = emulator->model = models[index];
    if (rate_hz > 0 && model->receive)
        return problem_set(problem, "the host sets the rate of a %s; leave out --rate",
                           model->name);
    if (kind == FRAMING_REPORTS && model != &iom_model)
        return problem_set(problem, "only the iom sends reports");
    emulator->device.rate_hz = rate_hz > 0 ? rate_hz : model->rate_hz;
    emulator->device.reports = kind == FRAMING_REPORTS;
    emulator->wire.baud = baud ? baud : model->baud;
    return 0;
}

static int emulate(struct emulator *emulator, const char *path)
{
    struct problem problem;
    if (path && !driver && capture_recognise(path)) {
        if (loops)
            return command_misuse("a capture's bytes cannot loop; with --driver its signal can");
        emulator->capture = capture_open(path, &problem);
    } else if (choose_device(emulator, &problem) < 0) {
        return command_misuse("%s", problem.text);
    } else {
        emulator->performance = path ? performance_of_file(path, loops, &problem)
                                     : performance_of_player((uint64_t)seed, emg);
    }
    if (!emulator->capture && !emulator->performance)
        return command_fail(&problem);
    return perform(emulator, &problem) < 0 ? command_fail(&problem) : EXIT_SUCCESS;
}

static int run(int operand_count, const char *const *operands)
{
    if (misuse_of_numbers())
        return command_misuse("%s", misuse_of_numbers());
    struct emulator *emulator = allocate(1, sizeof *emulator);
    emulator->wire = (struct wire){
        .link = link_path,
        .baud = baud,
        .noise = noise,
        .burst_s = burst_ms / 1000,
        .random = random_seeded((uint64_t)seed, 0),
        .master = -1,
    };
    int status = emulate(emulator, operand_count > 0 ? operands[0] : NULL);
    performance_close(emulator->performance);
    capture_close(emulator->capture);
    free(emulator);
    return status;
}

const struct command emulate_command = {
    "emulate",
    "[REC.csv|CAPTURE]",
    "play a recording, a capture or a simulated player as a sensor",
    options,
    0,
    1,
    run,
};
