/* libaffect: a game's client for affectd.
 *
 * It connects in the background and stays connected. Only affect_close ever waits. Call
 * affect_update, affect_control, affect_input, affect_problem and the two affect_shown from one
 * thread; the other requests may come from any. Text is UTF-8, and is copied. */
#ifndef AFFECT_H
#define AFFECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifndef _WIN32
#pragma GCC visibility push(default)
#endif

struct affect;

/* NULL means 127.0.0.1, p1 and no token. Returns NULL only when out of memory or threads. */
struct affect *affect_open(const char *host, const char *station, const char *token);
struct affect *affect_open_ports(const char *host, const char *station, const char *token,
                                 int camera_port, int game_port);
/* Waits up to `seconds` for queued requests. Returns how many were never acknowledged. */
size_t affect_close(struct affect *client, double seconds);

/* Why the client is not connected, valid until the next call; NULL when it is. */
const char *affect_problem(struct affect *client);
size_t affect_queued(struct affect *client);

enum affect_state {
    AFFECT_DISCONNECTED, /* no messages: the camera eases home */
    AFFECT_WARMING,
    AFFECT_ADAPTING,
    AFFECT_HOLDING,
    AFFECT_FIXED,
    AFFECT_OFFLINE,
};

const char *affect_state_name(enum affect_state state);

/* A JSON object from the daemon. A path is keys and array indices: "step.choices.0.text". */
struct affect_message;

/* NaN when there is no number there. True is 1 and false is 0. */
double affect_number(const struct affect_message *message, const char *path);
/* NULL when there is no string there. */
const char *affect_text(const struct affect_message *message, const char *path);
/* The whole message, to be released with affect_free. Except on Windows, free() does too. */
char *affect_json(const struct affect_message *message);
void affect_free(char *text);

/* The library owns this struct and the next, and later versions may add to their ends. */
struct affect_camera {
    double distance, height, coherence;
    double blend; /* the share of the way to its place that a following camera moves this frame */
    enum affect_state state;
    const struct affect_message *message; /* the newest; NULL while disconnected */
    /* From 0 to 1. NaN without a sound signal, or unless the station publishes estimates. */
    double tension;
};

/* The camera to show, `seconds` after the previous frame. It is valid until the next call. */
const struct affect_camera *affect_update(struct affect *client, double seconds);
/* A control as of the last update, eased like the camera. NaN if neither side has named it. */
double affect_control(struct affect *client, const char *name);
/* A number from the game, which models know as game_NAME. Call it as often as you like:
 * affect_update sends it, and it holds until it is replaced, or withdrawn with NaN. */
void affect_input(struct affect *client, const char *name, double value);

/* For a station with `driver = client`. Each of the `signals` is rr (ms), hr, bvp, sc, emg_smile
 * or emg_frown, and has a value or NaN for each of `count` times. Times are seconds on any steady
 * clock, and the last one is now. A batch that cannot go out at once is dropped. */
struct affect_signal {
    const char *name;
    const double *values;
};
void affect_samples(struct affect *client, const double *times, size_t count,
                    const struct affect_signal *signals, size_t signal_count);
/* Instead of that: a Bluetooth Heart Rate Measurement that has just arrived. */
void affect_heart_packet(struct affect *client, const void *packet, size_t size);

/* Numbers a request, from 1. It is 0 when the queue is full or memory is short. */
typedef uint64_t affect_ticket;

struct affect_reply {
    affect_ticket ticket;
    const char *op;
    const char *error_code, *error_message; /* NULL on success */
    const struct affect_message *message;
};

/* affect_update calls `handler` for each later reply. The reply lasts until the handler returns. */
typedef void affect_reply_handler(void *context, const struct affect_reply *reply);
void affect_on_reply(struct affect *client, affect_reply_handler *handler, void *context);

/* Requests are stamped with the time of the call, and sent in order. `fields` and `data` are JSON
 * objects as text. NULL text and NaN numbers are left out. */
affect_ticket affect_request(struct affect *client, const char *op, const char *fields);

affect_ticket affect_clock(struct affect *client);
affect_ticket affect_stations(struct affect *client);
affect_ticket affect_event(struct affect *client, const char *name);
affect_ticket affect_event_with(struct affect *client, const char *name, double value,
                                const char *data);
affect_ticket affect_trial_start(struct affect *client, const char *name, const char *condition,
                                 const char *data);
affect_ticket affect_trial_end(struct affect *client, const char *spoiled, const char *data);
/* `choice` is first, second, both or neither. Trials are named; NULL means the newest. */
affect_ticket affect_answer(struct affect *client, const char *question, const char *choice,
                            const char *first, const char *second);
affect_ticket affect_rate(struct affect *client, const char *question, double rating,
                          const char *trial);
affect_ticket affect_goal(struct affect *client, const char *goal);

/* Replaces the station's controls, as in {"fog": {"low": 0, "high": 0.1, "tension": "rises"}}. Each
 * may also have min, max, home and speed. They are sent again on every connection. */
affect_ticket affect_declare_controls(struct affect *client, const char *controls);

enum affect_axis {
    AFFECT_DISTANCE,
    AFFECT_HEIGHT,
    AFFECT_COHERENCE,
};

/* All four are sent again on every connection. */
affect_ticket affect_control_range(struct affect *client, const char *control, double low,
                                   double high, double home);
affect_ticket affect_control_limits(struct affect *client, const char *control, double min,
                                    double max);
affect_ticket affect_range(struct affect *client, enum affect_axis axis, double low, double high,
                           double home);
affect_ticket affect_limits(struct affect *client, enum affect_axis axis, double min, double max);

affect_ticket affect_fix(struct affect *client, double distance, double height, double coherence);
/* A control that is left out stays where it is. */
affect_ticket affect_fix_controls(struct affect *client, const char *const *names,
                                  const double *values, size_t count);
/* Undoes either. */
affect_ticket affect_adapt(struct affect *client);
affect_ticket affect_hold(struct affect *client, bool hold);
/* Holds, and stores the event `pause` or `resume`. */
affect_ticket affect_pause(struct affect *client, bool paused);
/* What the player saw. Call it every frame: four a second are sent. */
void affect_shown(struct affect *client, double distance, double height, double coherence);
void affect_shown_controls(struct affect *client, const char *const *names, const double *values,
                           size_t count);
affect_ticket affect_sim_arousal(struct affect *client, double offset);

affect_ticket affect_study_step(struct affect *client);
affect_ticket affect_study_begin(struct affect *client, const char *step, bool timed);
affect_ticket affect_study_done(struct affect *client, const char *step, const char *spoiled,
                                const char *data);
affect_ticket affect_study_answer(struct affect *client, const char *step, const char *choice);

/* The player's arousal and valence. Without face EMG, `valence_is_proxy` is true. */
affect_ticket affect_affect(struct affect *client);
affect_ticket affect_membership(struct affect *client);
affect_ticket affect_predict(struct affect *client, const char *event);
/* The player's own rating of the last `seconds`, from -1 to 1. */
affect_ticket affect_calibrate(struct affect *client, double arousal, double valence,
                               double seconds);

#ifndef _WIN32
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
