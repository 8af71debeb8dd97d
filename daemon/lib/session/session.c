#include "daemon/lib/session/session.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "daemon/lib/store/affect_rows.h"
#include "daemon/lib/store/recovery.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/change/tracker.h"

#define FLUSH_BYTES (1 << 20)
/* A session's first sample may be this late without it being a gap. */
#define GAP_LEAST_S 1.0
#define LONG_SILENCE_S 5.0
/* Beyond any error in a client's clock offset. */
#define EARLY_START_S 1.0
/* A sensor that lies on the desk can look good for a moment. */
#define CONTACT_LEAST_S 3
#define SPOILED_BY_LATE_RECORDING "it began before the recording did"

struct direct_output {
    sqlite3 *database;
    struct batch batch;
    struct problem failure; /* the first; or empty */
};

static void forget_trials(struct session *session)
{
    for (size_t i = 0; i < session->trial_count; i++)
        free(session->trials[i].name);
    session->trial_count = 0;
}

static void restart(struct session *session)
{
    engine_destroy(session->engine);
    session->engine = required(engine_create());
    session->last_time = session->rest.end_time = session->contact.time = NAN;
    session->sample_count = session->contact.good_seconds = 0;
    session->disturbance.reason = NULL;
    session->held = session->paused = session->seeded = false;
    memset(&session->gap, 0, sizeof session->gap);
}

void session_reset(struct session *session)
{
    forget_trials(session);
    restart(session);
}

void session_init(struct session *session, const struct session_listener *listener)
{
    *session = (struct session){0};
    if (listener)
        session->listener = *listener;
    restart(session);
}

void session_release(struct session *session)
{
    forget_trials(session);
    session_relabel(session, "", "");
    engine_destroy(session->engine);
    if (session->output)
        batch_free(&session->output->batch);
    json_decref(session->history);
    free(session->output);
    free(session->trials);
}

static void relabel(char **label, const char *text)
{
    if (!text)
        return;
    char *copy = *text ? text_copy(text) : NULL;
    free(*label);
    *label = copy;
}

void session_relabel(struct session *session, const char *participant, const char *notes)
{
    relabel(&session->participant, participant);
    relabel(&session->notes, notes);
}

void session_begin(struct session *session, struct batch *batch, long number,
                   const struct session_facts *facts)
{
    if (!facts->previous) {
        forget_trials(session);
        session->first = number;
    }
    json_decref(session->history);
    session->history =
        facts->previous ? history_to_json(engine_latest(session->engine)->tracker) : NULL;
    restart(session);
    session->number = number;
    session->previous = facts->previous;
    session_relabel(session, facts->participant, facts->notes);
    session->rows = rows_begin_session(batch, number, facts);
    session->rows.camera_due_time = INFINITY;
}

int session_begin_in(struct session *session, sqlite3 *database, const struct session_facts *facts,
                     struct problem *problem)
{
    if (!session->output)
        session->output = allocate(1, sizeof *session->output);
    session->output->database = database;
    long number = session_flush(session, problem) < 0 ? -1 : rows_next_session(database, problem);
    if (number < 0)
        return -1;
    session_begin(session, &session->output->batch, number, facts);
    return 0;
}

static void write_rows(struct direct_output *output)
{
    if (!*output->failure.text)
        rows_flush(output->database, &output->batch, &output->failure);
    output->batch.size = 0;
}

int session_flush(struct session *session, struct problem *problem)
{
    write_rows(session->output);
    const char *failure = session->output->failure.text;
    return *failure ? problem_set(problem, "%s", failure) : 0;
}

static void withdraw_open_gap(struct session *session)
{
    if (session->gap.open)
        rows_withdraw_gap(&session->rows);
    session->gap.open = false;
}

void session_gap(struct session *session, double start, double end, long lost, const char *reason)
{
    if (!session->number || !(end > 0))
        return;
    withdraw_open_gap(session);
    rows_add_gap(&session->rows, fmax(start, 0), end, start < 0 ? -1 : lost, reason);
    session->gap.end_time = end;
}

static void end_dropping(struct session *session, double time)
{
    if (session->gap.dropped)
        session_gap(session, fmax(session->rows.last_sample_time, 0), time, session->gap.dropped,
                    "the database could not be written and the queue was full");
    session->gap.dropped = 0;
}

void session_silence(struct session *session, double time, bool lasting, const char *reason)
{
    double since = fmax(fmax(session->last_time, session->gap.end_time), 0);
    if (!session->number || time - since <= (lasting ? LONG_SILENCE_S : GAP_LEAST_S))
        return;
    if (lasting) {
        withdraw_open_gap(session);
        rows_add_gap(&session->rows, since, time, -1, reason);
        session->gap.open = true;
    } else {
        end_dropping(session, time);
        session_gap(session, since, time, -1, reason);
    }
}

void session_end(struct session *session, double time, const char *status, const char *ended_by)
{
    if (!session->number)
        return;
    session_end_trial(session, time, SPOILED_BY_SESSION_END, NULL);
    withdraw_open_gap(session);
    end_dropping(session, time);
    rows_end_session(&session->rows, time, status, ended_by);
    session_relabel(session, "", "");
    session->number = session->previous = 0;
    session->in_study = session->blinded = false;
}

static int apply_and_store(struct session *session, double time, const char *kind, json_t *value,
                           const char *origin, struct problem *problem)
{
    int result = change_apply(session->engine, kind, value, problem);
    if (result == 0 && strcmp(kind, "hold") == 0)
        session->held = json_is_true(value);
    session->seeded |= result == 0 && strcmp(kind, "seed") == 0;
    if (result == 0 && session->number) {
        rows_add_change(&session->rows, time, kind, value, origin);
        if (isinf(session->rows.camera_due_time) && strcmp(kind, "setup") == 0)
            session->rows.camera_due_time = 0;
    }
    json_decref(value);
    return result;
}

int session_change(struct session *session, double time, const char *kind, json_t *value,
                   const char *origin, struct problem *problem)
{
    if (apply_and_store(session, time, kind, value, origin, problem))
        return -1;
    if (session->seeded || !engine_setup(session->engine)->tuning.learn)
        return 0;
    /* With one seed for everyone, probes would fall on the same moments of every player's game. */
    uint32_t seed = 0;
    if (getentropy(&seed, sizeof seed))
        return problem_set(problem, "the system gave no random seed for the probes");
    return apply_and_store(session, time, "seed", json_integer(seed), origin, problem);
}

void session_rest(struct session *session, double time, double seconds)
{
    struct problem unused; /* a length that is no good fails again at the rest's end */
    if (!isnan(seconds))
        session_change(session, time, "keep", json_pack("{s:f}", "seconds", seconds), "operator",
                       &unused);
    session->rest.seconds = seconds;
    session->rest.end_time = time + seconds;
}

static int end_rest(struct session *session, struct problem *problem)
{
    session->rest.end_time = NAN;
    if (session->in_study)
        session_spoil_trial(session, "the baseline was replaced while it ran");
    if (session_change(session, session->last_time, "rest",
                       json_pack("{s:f}", "seconds", session->rest.seconds), "operator",
                       problem) == 0)
        return 1;
    return problem_prefix(problem, "the rest gave no baseline, so take it again: ");
}

static void watch_contact(struct session *session, const struct update *update)
{
    const struct quality *quality = &update->body->quality;
    bool good = quality->heart == SIGNAL_GOOD || quality->sc == SIGNAL_GOOD;
    session->contact.good_seconds = good ? session->contact.good_seconds + 1 : 0;
    if (session->contact.good_seconds >= CONTACT_LEAST_S)
        session->contact.time = update->time;
}

static void on_update(void *context, const struct update *update)
{
    struct session *session = context;
    if (session->listener.update)
        session->listener.update(session->listener.context, update);
    if (update->body->new_second)
        watch_contact(session, update);
    if (!session->number || session->gap.dropped)
        return;
    /* With no set-up nothing is steered, so no change of state is news. */
    if (isinf(session->rows.camera_due_time))
        session->rows.camera_state = update->state;
    rows_add_update(&session->rows, update, engine_body(session->engine));
    affect_rows_add_update(&session->rows, update);
}

static int step(struct session *session, const struct sample *sample, struct problem *problem)
{
    session->last_time = sample->time;
    session->sample_count += !sample_is_empty(sample);
    engine_push(session->engine, sample, on_update, session);
    if (session->output && session->output->batch.size > FLUSH_BYTES)
        write_rows(session->output);
    return sample->time >= session->rest.end_time ? end_rest(session, problem) : 0;
}

int session_push(struct session *session, const struct sample *sample, double arrival,
                 const double raw[CHANNEL_COUNT], struct problem *problem)
{
    if (session->number) {
        withdraw_open_gap(session);
        end_dropping(session, sample->time);
        rows_add_sample(&session->rows, sample, arrival, raw);
    }
    return step(session, sample, problem);
}

int session_push_unstored(struct session *session, const struct sample *sample,
                          struct problem *problem)
{
    withdraw_open_gap(session);
    session->gap.dropped += session->number && (!sample_is_empty(sample) || !session->gap.dropped);
    return step(session, sample, problem);
}

static void announce(struct session *session, const struct event *event)
{
    if (session->listener.event)
        session->listener.event(session->listener.context, event);
}

void session_event(struct session *session, const struct event *event)
{
    rows_add_event(&session->rows, event->time, event->name, event->value, event->data,
                   event->origin);
    struct problem unused;
    if (engine_latest(session->engine)->tracker->clusters &&
        event_is_stimulus(event->name, event->origin))
        session_change(session, event->time, "event",
                       json_pack("{sf ss}", "time", event->time, "name", event->name),
                       event->origin, &unused);
    announce(session, event);
}

void session_pause(struct session *session, double time, bool paused, const char *origin)
{
    session->paused = paused;
    if (session->number)
        session_event(session,
                      &(struct event){time, paused ? "pause" : "resume", NAN, NULL, origin});
}

void session_resume(struct session *session, double time)
{
    if (!session->paused)
        return;
    struct problem unused;
    if (session->held)
        session_change(session, fmax(time, session->last_time), "hold", json_false(), "daemon",
                       &unused);
    session_pause(session, time, false, "daemon");
}

void session_alarm(struct session *session, double time, const json_t *alarm)
{
    if (session->number)
        rows_add_event(&session->rows, time, "alarm", NAN, alarm, "daemon");
}

void session_answer(struct session *session, double time, const struct answer_row *answer)
{
    rows_add_answer(&session->rows, time, answer);
}

const struct trial *session_trial(const struct session *session)
{
    return session->trial_count ? &session->trials[session->trial_count - 1] : NULL;
}

static struct trial *add_trial(struct session *session, struct trial trial)
{
    session->trials = reserve(session->trials, &session->trial_capacity, session->trial_count + 1,
                              sizeof *session->trials);
    trial.name = text_copy(trial.name);
    session->trials[session->trial_count] = trial;
    return &session->trials[session->trial_count++];
}

static void settle(struct trial *trial, const char *spoiled_because)
{
    static const char *const by_the_recording[] = {SPOILED_BY_CRASH, SPOILED_BY_SESSION_END,
                                                   SPOILED_BY_LATE_RECORDING, SPOILED_BY_PAUSE,
                                                   SPOILED_BY_SUSPEND};
    trial->open = false;
    trial->spoiled = spoiled_because != NULL;
    for (size_t i = 0; spoiled_because && i < COUNT_OF(by_the_recording); i++)
        trial->missed |= strcmp(spoiled_because, by_the_recording[i]) == 0;
}

void session_inherit_trial(struct session *session, const struct trial *trial,
                           const char *spoiled_because)
{
    settle(add_trial(session, *trial), spoiled_because);
}

static void announce_trial(struct session *session, const char *name, double time,
                           const struct trial *trial)
{
    json_t *data = json_pack("{s:s?, s:b}", "name", trial->name, "spoiled", trial->spoiled);
    announce(session, &(struct event){time, name, (double)trial->number, data, "trial"});
    json_decref(data);
}

const struct trial *session_start_trial(struct session *session, double time, const char *name,
                                        const char *condition, const json_t *data)
{
    session_end_trial(session, time, "another trial began before it ended", NULL);
    session_resume(session, time);
    session->trial_spoiled_by = NULL;
    long number = session->trial_count ? session_trial(session)->number + 1 : 1;
    struct trial *trial = add_trial(
        session, (struct trial){session->number, number, (char *)name, time, .open = true});
    rows_start_trial(&session->rows, number, time, name, condition, data);
    announce_trial(session, "trial_start", time, trial);
    return trial;
}

void session_end_trial(struct session *session, double time, const char *spoiled_because,
                       const json_t *data)
{
    if (!session->trial_count || !session_trial(session)->open)
        return;
    struct trial *trial = &session->trials[session->trial_count - 1];
    if (!spoiled_because)
        spoiled_because = session_trial_disturbance(session, time);
    settle(trial, spoiled_because);
    rows_end_trial(&session->rows, trial->number, time, spoiled_because, data);
    announce_trial(session, "trial_end", time, trial);
    session_resume(session, time);
}

bool session_runs_condition(const struct session *session)
{
    return session->in_study && session->trial_count && session_trial(session)->open;
}

void session_spoil_trial(struct session *session, const char *reason)
{
    if (!session->trial_spoiled_by)
        session->trial_spoiled_by = reason;
}

void session_disturb(struct session *session, double start, double end, const char *reason)
{
    const struct trial *trial = session_trial(session);
    /* An open trial was running, even if its game's clock puts its start later. */
    if (trial && trial->open)
        end = fmax(end, nextafter(trial->start_time, INFINITY));
    /* The first one to touch the open trial is the one that it is spoiled by. */
    if (session->disturbance.reason && session_trial_disturbance(session, start))
        session->disturbance.end_time = end;
    else
        session->disturbance = (struct disturbance){start, end, reason};
}

const char *session_trial_disturbance(const struct session *session, double time)
{
    const struct trial *trial = session_trial(session);
    const struct disturbance *disturbance = &session->disturbance;
    if (!trial || !trial->open)
        return NULL;
    /* Its start was queued through an outage, so part of it was never recorded. */
    if (trial->start_time < -EARLY_START_S)
        return SPOILED_BY_LATE_RECORDING;
    bool overlaps = trial->start_time < disturbance->end_time && time >= disturbance->start_time;
    return overlaps && disturbance->reason ? disturbance->reason : session->trial_spoiled_by;
}
