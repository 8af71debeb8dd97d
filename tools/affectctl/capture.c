#include "proto/files/capture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/affectctl/remote.h"
#include "tools/command/action.h"
#include "tools/command/show.h"

#define DEFAULT_S 10.0

static char *seconds, *sensor;
static int reopen;

struct tally {
    size_t read, written;
};

/* Writes the file's header, unless `duration` is 0, which ends the capture. */
static int ask_for_bytes(struct remote *remote, FILE *file, double duration,
                         struct problem *problem)
{
    json_t *fields = json_pack("{sf sb ss*}", "seconds", duration, "reopen", reopen && duration > 0,
                               "sensor", sensor);
    json_t *reply = remote_ask(remote, "capture", fields, problem);
    if (reply && duration > 0)
        capture_write_header(file, json_object_get(reply, "source"));
    json_decref(reply);
    return reply ? 0 : -1;
}

/* Shows that the subscription is live, so that the first bytes are not missed. */
static json_t *await_status(struct remote *remote, struct problem *problem)
{
    json_t *message;
    while ((message = remote_next_message(remote, problem)) &&
           strcmp(text_at(message, "topic", ""), "status") != 0)
        json_decref(message);
    return message;
}

static int copy_bytes(struct remote *remote, FILE *file, double duration, struct tally *tally,
                      struct problem *problem)
{
    for (double end = wire_now() + duration; wire_now() < end && !ferror(file);) {
        json_t *message = remote_next_message(remote, problem);
        if (!message)
            return remote_interrupted(remote, 0) ? ask_for_bytes(remote, file, 0, problem) : -1;
        if (strcmp(text_at(message, "topic", ""), "bytes") == 0) {
            capture_write_chunk(file, message);
            size_t size = strlen(text_at(message, "hex", "")) / 2;
            *(flag_at(message, "written") ? &tally->written : &tally->read) += size;
        }
        json_decref(message);
    }
    return 0;
}

static int capture_to(struct remote *remote, FILE *file, double duration, struct tally *tally,
                      struct problem *problem)
{
    if (remote_subscribe(remote, problem) < 0)
        return -1;
    json_t *status = await_status(remote, problem);
    if (!status)
        return -1;
    json_decref(status);
    if (ask_for_bytes(remote, file, duration, problem) < 0)
        return -1;
    return copy_bytes(remote, file, duration, tally, problem);
}

static int write_capture(const char *path, double duration, struct tally *tally,
                         struct problem *problem)
{
    umask(umask(0) | 027); /* these are somebody's signals */
    /* A capture of a rare fault cannot be made again, so none is overwritten. */
    FILE *file = fopen(path, "wxe");
    if (!file)
        return problem_set(problem, "%s: %m", path);
    struct remote remote;
    int result = remote_open(&remote, problem);
    remote_catch_interrupts(&remote);
    if (result == 0)
        result = capture_to(&remote, file, duration, tally, problem);
    remote_close(&remote);
    bool empty = ftell(file) == 0, unwritten = ferror(file);
    if (fclose(file) != 0 || unwritten)
        return problem_set(problem, "%s: could not be written in full", path);
    if (empty)
        unlink(path);
    else if (result < 0)
        problem_prefix(problem, "%s is cut short: ", path);
    return result;
}

static int run(int count UNUSED, const char *const *operands)
{
    double duration = seconds ? number_from("--seconds", seconds) : DEFAULT_S;
    if (duration <= 0)
        return command_misuse("--seconds must be above 0");
    struct problem problem;
    struct tally tally = {0};
    if (write_capture(operands[0], duration, &tally, &problem) < 0)
        return command_fail(&problem);
    if (tally.read == 0)
        command_warn("the sensor sent nothing");
    if (chosen.json)
        command_print_json(json_pack("{sI sI}", "bytes_read", (json_int_t)tally.read,
                                     "bytes_written", (json_int_t)tally.written));
    else
        show_line("%s: %zu bytes from the sensor, %zu to it", operands[0], tally.read,
                  tally.written);
    return EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    {"seconds", 0, POPT_ARG_STRING, &seconds, 0, "for how long (default: 10)", "S"},
    {"sensor", 0, POPT_ARG_STRING, &sensor, 0, "which one, if the station has several", "NAME"},
    {"reopen", 0, POPT_ARG_NONE, &reopen, 0,
     "open the port again, to include the handshake; this leaves a gap in the session"},
    REMOTE_OPTIONS,
    POPT_TABLEEND,
};

const struct command capture_command = {
    .name = "capture",
    .operands = "FILE",
    .summary = "save the sensor's raw bytes for a bug report or for 'affectlab decode'",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
