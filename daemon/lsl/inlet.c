#include "daemon/lsl/inlet.h"

#include <ctype.h>
#include <err.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lsl/choice.h"
#include "model/base/memory.h"
#include "proto/files/recording.h"

#define STEP_S 0.1   /* the longest that any wait ignores a stop */
#define SEARCH_S 1.0 /* for every stream to answer, so that a twin shows */
#define FORGET_S 3.0
#define CONNECT_S 10.0
#define SILENT_S 10.0 /* beyond `stall`; a pulled cable closes no connection */
#define BUFFERED_S 30
#define AHEAD_MOST_S 0.5
#define STREAMS_MOST 1024
#define QUEUED_MOST 65536

struct inlet {
    struct choice choice;
    bool uses_stamps;
    double stall_s;
    uv_thread_t thread;
    uv_async_t *signal;
    atomic_bool stopping;

    uv_mutex_t lock;
    struct inlet_news news;
    size_t capacity;
};

struct connection {
    const char *uid;
    lsl_inlet handle;
    lsl_continuous_resolver lookout; /* while it is silent */
    struct layout layout;
    double offset_s;
    bool delivered;
};

static void unlock_and_signal(struct inlet *inlet)
{
    uv_mutex_unlock(&inlet->lock);
    uv_async_send(inlet->signal);
}

/* It quotes whatever is on the network, and goes to logs and terminals. */
static void post_reason(struct inlet *inlet, struct problem reason)
{
    for (char *at = reason.text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    uv_mutex_lock(&inlet->lock);
    inlet->news.reason = reason;
    unlock_and_signal(inlet);
}

static void post_sample(struct inlet *inlet, struct connection *connection, const double *values,
                        double stamp, double arrival)
{
    struct stamped item = {{.sample.time = stamp, .arrival = arrival},
                           connection->offset_s,
                           connection->layout.rate_hz,
                           !connection->delivered};
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        int place = connection->layout.place[channel];
        item.reading.raw[channel] = place >= 0 ? recording_value(values[place]) : NAN;
    }
    uv_mutex_lock(&inlet->lock);
    struct inlet_news *news = &inlet->news;
    if (news->count < QUEUED_MOST) { /* else the times will show a gap */
        news->items = reserve(news->items, &inlet->capacity, news->count + 1, sizeof item);
        news->items[news->count++] = item;
        connection->delivered = true;
    }
    news->reason.text[0] = '\0';
    unlock_and_signal(inlet);
}

static void post_stream(struct inlet *inlet, lsl_streaminfo stream, const struct layout *layout)
{
    json_t *channels = json_array();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (layout->place[channel] >= 0)
            json_array_append_new(channels, channel_describe(channel, NULL, layout->rate_hz));
    json_t *facts = json_pack("{so so}", "stream", stream_describe(stream), "channels", channels);
    uv_mutex_lock(&inlet->lock);
    json_decref(inlet->news.stream);
    inlet->news.stream = facts;
    unlock_and_signal(inlet);
}

/* False when stopping. */
static bool rest(const struct inlet *inlet, double seconds)
{
    double until = monotonic_now() + seconds;
    while (!inlet->stopping && monotonic_now() < until)
        usleep((useconds_t)(STEP_S * 1e6));
    return !inlet->stopping;
}

/* NULL unless exactly one stream in sight fits. */
static lsl_streaminfo look(const struct inlet *inlet, lsl_continuous_resolver resolver,
                           struct problem *reason)
{
    lsl_streaminfo streams[STREAMS_MOST] = {0};
    int count = resolver ? lsl.resolver_results(resolver, streams, STREAMS_MOST) : 0;
    int chosen = choose_stream(&inlet->choice, streams, count > 0 ? count : 0, reason);
    for (int i = 0; i < count; i++)
        if (i != chosen)
            lsl.destroy_streaminfo(streams[i]);
    return chosen < 0 ? NULL : streams[chosen];
}

/* With a new resolver, which does not remember a stream that has just gone. NULL when stopping. */
static lsl_streaminfo search(struct inlet *inlet)
{
    lsl_continuous_resolver resolver = NULL;
    lsl_streaminfo stream = NULL;
    while (!stream && !inlet->stopping) {
        if (!resolver)
            resolver = lsl.create_continuous_resolver(FORGET_S);
        struct problem reason;
        if (rest(inlet, SEARCH_S) && !(stream = look(inlet, resolver, &reason)))
            post_reason(inlet, reason);
    }
    if (resolver)
        lsl.destroy_continuous_resolver(resolver);
    return stream;
}

static bool try_again(const struct inlet *inlet, int32_t error, double deadline)
{
    return error == lsl_timeout_error && !inlet->stopping && monotonic_now() < deadline;
}

static int open_connection(struct inlet *inlet, struct connection *connection,
                           struct problem *problem)
{
    double deadline = monotonic_now() + CONNECT_S;
    int32_t error;
    lsl_streaminfo stream;
    do
        stream = lsl.get_fullinfo(connection->handle, STEP_S, &error);
    while (try_again(inlet, error, deadline));
    if (!stream)
        return -1;
    int result = choose_channels(&inlet->choice, stream, &connection->layout, problem);
    if (result == 0)
        post_stream(inlet, stream, &connection->layout);
    lsl.destroy_streaminfo(stream);
    if (result < 0)
        return -1;
    do
        lsl.open_stream(connection->handle, STEP_S, &error);
    while (try_again(inlet, error, deadline));
    if (error || !inlet->uses_stamps)
        return error;
    do
        connection->offset_s = lsl.time_correction(connection->handle, STEP_S, &error);
    while (try_again(inlet, error, deadline));
    return error;
}

/* Some senders stamp with the wall clock, or count from zero. */
static int check_stamp(struct connection *connection, double stamp, double now,
                       struct problem *problem)
{
    int32_t error;
    double offset_s = lsl.time_correction(connection->handle, 0, &error);
    if (!error)
        connection->offset_s = offset_s;
    double ahead_s = stamp + connection->offset_s - now;
    if (ahead_s <= AHEAD_MOST_S && ahead_s >= -2 * BUFFERED_S)
        return 0;
    return problem_set(problem,
                       "the LSL stream's timestamps are %s its own clock; mend the sender, or set "
                       "timestamps = arrival",
                       ahead_s > 0 ? "ahead of" : "far behind");
}

/* liblsl often leaves the connections of a closed outlet open, so silence may be all that shows a
 * sender's restart. */
static bool is_replaced(const struct inlet *inlet, const struct connection *connection)
{
    struct problem unused;
    lsl_streaminfo stream = look(inlet, connection->lookout, &unused);
    if (!stream)
        return false;
    bool other = strcmp(lsl.get_uid(stream), connection->uid) != 0;
    lsl.destroy_streaminfo(stream);
    return other;
}

static void end_silence(struct connection *connection)
{
    if (connection->lookout)
        lsl.destroy_continuous_resolver(connection->lookout);
    connection->lookout = NULL;
}

static void read_samples(struct inlet *inlet, struct connection *connection,
                         struct problem *problem)
{
    static const char silent[] = "the LSL stream is silent";
    double *values = allocate((size_t)connection->layout.count, sizeof *values);
    double heard = monotonic_now(), now = heard;
    int32_t error = 0;
    problem_set(problem, silent);
    while (!error && !inlet->stopping && now < heard + inlet->stall_s + SILENT_S) {
        double stamp =
            lsl.pull_sample_d(connection->handle, values, connection->layout.count, STEP_S, &error);
        now = monotonic_now();
        if (stamp != 0 &&
            (!inlet->uses_stamps || check_stamp(connection, stamp, now, problem) == 0)) {
            post_sample(inlet, connection, values, stamp, now);
            problem_set(problem, silent);
            end_silence(connection);
            heard = now;
        } else if (!connection->lookout && now > heard + inlet->stall_s) {
            post_reason(inlet, *problem);
            connection->lookout = lsl.create_continuous_resolver(FORGET_S);
        } else if (stamp == 0 && is_replaced(inlet, connection)) {
            error = lsl_lost_error;
        }
    }
    if (error)
        problem_set(problem, "the LSL stream was lost");
    end_silence(connection);
    free(values);
}

/* Without liblsl's own recovery, which would hide the break and not look for a twin. */
static void follow(struct inlet *inlet, lsl_streaminfo stream)
{
    struct problem reason;
    problem_set(&reason, "LSL stream '%.40s' is in sight but does not answer; check the firewall",
                lsl.get_name(stream));
    struct connection connection = {lsl.get_uid(stream)};
    if (check_stream(stream, &reason) == 0)
        connection.handle = lsl.create_inlet(stream, BUFFERED_S, LSL_NO_PREFERENCE, false);
    if (connection.handle && open_connection(inlet, &connection, &reason) == 0)
        read_samples(inlet, &connection, &reason);
    post_reason(inlet, reason);
    if (connection.handle)
        lsl.destroy_inlet(connection.handle);
}

static void run(void *argument)
{
    struct inlet *inlet = argument;
    for (lsl_streaminfo stream; (stream = search(inlet)); lsl.destroy_streaminfo(stream))
        follow(inlet, stream);
    uv_mutex_lock(&inlet->lock);
    inlet->news.finished = true;
    unlock_and_signal(inlet);
}

struct inlet *inlet_start(const struct source_settings *settings, uv_async_t *news)
{
    struct inlet *inlet = allocate(1, sizeof *inlet);
    inlet->choice = choice_read(settings);
    inlet->uses_stamps = source_number(settings, "timestamps") != STAMPING_ARRIVAL;
    inlet->stall_s = source_number(settings, "stall");
    inlet->signal = news;
    if (uv_mutex_init(&inlet->lock) < 0 || uv_thread_create(&inlet->thread, run, inlet) < 0)
        errx(EXIT_FAILURE, "cannot start a thread for an LSL inlet");
    return inlet;
}

struct inlet_news inlet_collect(struct inlet *inlet)
{
    uv_mutex_lock(&inlet->lock);
    struct inlet_news news = inlet->news;
    inlet->news.items = NULL;
    inlet->news.stream = NULL;
    inlet->news.count = inlet->capacity = 0;
    uv_mutex_unlock(&inlet->lock);
    return news;
}

void inlet_stop(struct inlet *inlet)
{
    inlet->stopping = true;
}

void inlet_free(struct inlet *inlet)
{
    uv_thread_join(&inlet->thread);
    uv_mutex_destroy(&inlet->lock);
    choice_release(&inlet->choice);
    free(inlet);
}
