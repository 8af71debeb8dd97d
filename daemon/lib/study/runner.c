#include "daemon/lib/study/runner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/study_rows.h"
#include "daemon/lib/study/runner_private.h"
#include "daemon/lib/study/track.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

#define TRACK_STEP_S 0.25
#define TRACK_OVERRUN 2 /* a game that never ends stops adding to its track at twice its length */
#define SILENT_AFTER_S 1.5
#define LATE_SAMPLES_S 10
#define LOST_MOST_SHARE 0.2 /* of a game's length */
#define LOST_HARMLESS_S 5
#define LAST_CHANGE_S 60 /* any later, whoever sits before the last page may be somebody else */

static struct step current(const struct runner *runner)
{
    return procedure_step(&runner->study->procedure, runner->index);
}

static double now(const struct runner *runner)
{
    return runner->host.now(runner->host.context);
}

static double length_s(const struct runner *runner)
{
    return runner->study->procedure.seconds[current(runner).kind];
}

static int change(struct runner *runner, const char *kind, json_t *value, struct problem *problem)
{
    return session_change(runner->host.session, now(runner), kind, value, "study", problem);
}

static json_t *reference(long number)
{
    return number ? json_integer(number) : json_null();
}

bool runner_running(const struct runner *runner)
{
    return runner->enrolment && runner->enrolment->steps[runner->index].begun;
}

int runner_need_participant(const struct runner *runner, struct problem *problem)
{
    return runner->session ? 0 : problem_set(problem, "nobody is taking part at this station");
}

void runner_log(struct runner *runner, struct enrolment *enrolment, struct entry entry)
{
    bool live = enrolment == runner->enrolment && runner->session;
    entry.session = live ? runner->session : enrolment->last_session;
    entry.time = live ? now(runner) : NAN;
    enrolment_apply(enrolment, &entry);
    study_rows_log(runner->host.batch,
                   &(struct study_log_row){
                       entry.session, enrolment->session, (int64_t)enrolment->entry_count,
                       entry.time, action_names[entry.action], (int64_t)entry.step, entry.reason,
                       entry.trial, entry.donor.session, entry.donor.number, entry.adaptive});
}

static const struct controls *controls_of(const struct runner *runner)
{
    return &engine_setup(runner->host.session->engine)->controls;
}

/* NULL is the home camera. */
static int fix_camera(struct runner *runner, const struct condition *condition,
                      struct problem *problem)
{
    return change(runner, "fixed", condition_fixed_camera(condition, controls_of(runner)), problem);
}

/* The updates that a silent sensor has not caused, up to `time`. */
static size_t missed_updates(const struct runner *runner, double time)
{
    double silence_s = time - fmax(runner->last_update, runner->began);
    return silence_s > SILENT_AFTER_S ? (size_t)(silence_s * GRID_RATE_HZ) : 0;
}

/* Fixed conditions can also be compared by answers alone, with no sensor at all. */
static bool needs_sensor(const struct runner *runner)
{
    return runner->had_signal || study_arm(runner->study, ARM_ADAPTIVE);
}

/* Without samples an adaptive or sham game freezes, and any game loses its physiology. All arms
 * are treated alike, so that a repeat neither gives the arm away nor biases the comparison. */
static bool lost_sensor(const struct runner *runner, double time)
{
    double lost_s = (double)(runner->lost + missed_updates(runner, time)) / GRID_RATE_HZ;
    return runner->trial_open && needs_sensor(runner) &&
           lost_s > fmax(LOST_MOST_SHARE * length_s(runner), LOST_HARMLESS_S);
}

static void close_trial(struct runner *runner, double time, const char *spoiled_because,
                        const json_t *data)
{
    if (!runner->trial_open)
        return;
    json_t *all = data ? json_deep_copy(data) : json_object();
    runner->updates += missed_updates(runner, time);
    if (runner->track && runner->updates)
        json_object_set_new(all, "adapting_share",
                            json_real((double)runner->steered / (double)runner->updates));
    session_end_trial(runner->host.session, time, spoiled_because, all);
    json_decref(all);
    runner->trial_open = false;
    if (!spoiled_because && json_object_size(runner->track))
        roster_add_donor(runner->roster, runner->enrolment,
                         runner->enrolment->steps[runner->index].trial, json_incref(runner->track),
                         0);
    json_decref(runner->track);
    runner->track = NULL;
}

void runner_reopen(struct runner *runner, size_t index, const char *reason)
{
    const struct progress *step = &runner->enrolment->steps[index];
    if (!step->begun && !step->done)
        return;
    if (index == runner->index && runner->trial_open) {
        close_trial(runner, now(runner), reason, NULL);
    } else if (step->trial.number) {
        roster_drop_donor(runner->roster, step->trial);
        study_rows_spoil(runner->host.batch, step->trial.session, step->trial.number, reason);
    }
    runner_log(runner, runner->enrolment,
               (struct entry){.action = ACTION_AGAIN, .step = index + 1, .reason = reason});
}

void runner_enter(struct runner *runner, const char *repeat_reason)
{
    free(runner->repeat_reason);
    runner->repeat_reason = text_copy(repeat_reason);
    runner->index = enrolment_step(runner->enrolment);
    runner->timed = false;
    runner->good_since = NAN;
    if (!runner->session)
        return;
    struct step step = current(runner);
    /* The game is on screen before it begins, and must not hint at its arm if blinded. */
    bool preview = step.kind == STEP_PLAY && !runner->study->blinded;
    struct problem unused;
    if (!preview ||
        fix_camera(runner, study_camera(runner->study, runner->enrolment->slot, step.game),
                   &unused))
        fix_camera(runner, NULL, &unused);
    runner->host.session->blinded = false;
    if (step.kind == STEP_DONE) {
        runner_log(runner, runner->enrolment, (struct entry){.action = ACTION_FINISH});
        runner->session = 0;
        runner->last_change_until = monotonic_now() + LAST_CHANGE_S;
        runner->host.stop_session(runner->host.context);
    }
}

static void advance(struct runner *runner, enum action action, const char *reason)
{
    runner_log(runner, runner->enrolment,
               (struct entry){.action = action, .step = runner->index + 1, .reason = reason});
    runner_enter(runner, NULL);
}

static void repeat(struct runner *runner, const char *reason)
{
    runner_reopen(runner, runner->index, reason);
    runner_enter(runner, reason);
}

static int wrong_kind(const struct runner *runner, const char *what, struct problem *problem)
{
    return problem_set(problem, "a %s step cannot be %s", step_kind_names[current(runner).kind],
                       what);
}

/* Every arm starts from the home camera unless it says otherwise. */
static int set_arm(struct runner *runner, const struct condition *camera, struct entry *entry,
                   struct problem *problem)
{
    if (camera->arm == ARM_FIXED)
        return fix_camera(runner, camera, problem)
                   ? problem_prefix(problem,
                                    "the condition sets a control that the station lacks: ")
                   : 0;
    if (camera->arm == ARM_ADAPTIVE) {
        entry->adaptive = true;
        if (camera->goal && change(runner, "goal", json_string(camera->goal), problem))
            return -1;
        return change(runner, "place", json_null(), problem);
    }
    struct donor *donor = roster_donor(runner->roster, runner->study->name, runner->enrolment);
    if (!donor)
        return problem_set(problem, "no other participant has played an adaptive game to copy");
    donor->uses++;
    entry->donor = donor->trial;
    return change(runner, "track", track_change(donor->track, controls_of(runner)), problem);
}

static int open_trial(struct runner *runner, double time, struct entry *entry,
                      struct problem *problem)
{
    const struct study *study = runner->study;
    struct step step = current(runner);
    size_t slot = runner->enrolment->slot;
    /* A page that was reloaded while paused has left its hold behind. */
    if (change(runner, "hold", json_false(), problem) ||
        set_arm(runner, study_camera(study, slot, step.game), entry, problem))
        return -1;
    runner->host.session->blinded = study->blinded;
    const struct condition *condition = study_condition(study, slot, step.game);
    json_t *data =
        json_pack("{ss sI sI sO}", "study", study->name, "pair", (json_int_t)step.pair + 1, "game",
                  (json_int_t)step.game + 1, "settings", condition->settings);
    entry->trial =
        session_start_trial(runner->host.session, time, NULL, condition->name, data)->number;
    json_decref(data);
    runner->trial_open = true;
    runner->track = entry->adaptive ? json_object() : NULL;
    runner->track_due = time;
    runner->updates = runner->steered = runner->lost = 0;
    return 0;
}

int runner_begin(struct runner *runner, double time, bool timed, struct problem *problem)
{
    if (runner_need_participant(runner, problem))
        return -1;
    enum step_kind kind = current(runner).kind;
    if (kind == STEP_CHECK || kind == STEP_QUESTION)
        return wrong_kind(runner, "begun", problem);
    /* The id stays, since the game that asked is not to abandon the step. */
    close_trial(runner, time, "begun again", NULL);
    struct entry entry = {.action = ACTION_BEGIN, .step = runner->index + 1};
    if (kind == STEP_PLAY && open_trial(runner, time, &entry, problem)) {
        repeat(runner, problem->text);
        /* The cause may give the arm away, so only the operator hears it. */
        return problem_set(problem, "this game cannot begin; please call the experimenter");
    }
    if (kind == STEP_REST &&
        change(runner, "keep", json_pack("{sf}", "seconds", length_s(runner)), problem))
        return -1;
    runner_log(runner, runner->enrolment, entry);
    runner->began = time;
    runner->timed = timed || kind == STEP_REST;
    free(runner->repeat_reason);
    runner->repeat_reason = NULL;
    return 0;
}

int runner_end(struct runner *runner, double time, const char *spoiled_because, const json_t *data,
               struct problem *problem)
{
    if (runner_need_participant(runner, problem))
        return -1;
    enum step_kind kind = current(runner).kind;
    if (kind != STEP_TUTORIAL && kind != STEP_PLAY)
        return wrong_kind(runner, "ended by the game", problem);
    if (!runner_running(runner))
        return problem_set(problem, "this step has not begun");
    if (!spoiled_because)
        spoiled_because = session_trial_disturbance(runner->host.session, time);
    if (!spoiled_because && lost_sensor(runner, time))
        spoiled_because = "the sensor was lost";
    close_trial(runner, time, spoiled_because, data);
    if (spoiled_because)
        repeat(runner, spoiled_because);
    else
        advance(runner, ACTION_DONE, NULL);
    return 0;
}

int runner_answer(struct runner *runner, double time, enum choice choice, struct problem *problem)
{
    if (!runner->enrolment)
        return runner_need_participant(runner, problem);
    struct step step = current(runner);
    if (step.kind != STEP_QUESTION)
        return wrong_kind(runner, "answered", problem);
    /* An answer supersedes only one in its own session, so a correction goes there. */
    const struct progress *earlier = &runner->enrolment->steps[runner->index];
    long session = earlier->done ? earlier->done_session : runner->session;
    if (earlier->done)
        time = session == runner->session ? fmax(time, earlier->done_time) : earlier->done_time;
    const struct progress *games =
        &runner->enrolment->steps[procedure_game_step(&runner->study->procedure, 2 * step.pair)];
    rows_add_answer(&(struct session_rows){runner->host.batch, session}, time,
                    &(struct answer_row){runner->study->questions[step.question].name,
                                         four_way_names[choice], NAN, games[0].trial.session,
                                         games[0].trial.number, games[1].trial.session,
                                         games[1].trial.number});
    advance(runner, ACTION_DONE, NULL);
    return 0;
}

/* The step, from 1, of the answer before this step; 0 if another game has begun since. */
static size_t previous_answer(const struct runner *runner)
{
    const struct enrolment *enrolment = runner->enrolment;
    if (!enrolment || !enrolment->last_begun ||
        (!runner->session && monotonic_now() > runner->last_change_until))
        return 0;
    size_t found = 0;
    for (size_t index = enrolment->last_begun;
         procedure_step(&runner->study->procedure, index).kind == STEP_QUESTION &&
         index != runner->index && enrolment->steps[index].done;
         index++)
        found = index + 1;
    return found;
}

int runner_back(struct runner *runner, struct problem *problem)
{
    size_t step = previous_answer(runner);
    if (!step)
        return problem_set(problem, "there is no answer that can still be changed");
    runner->last_change_until = monotonic_now() + LAST_CHANGE_S;
    runner_log(runner, runner->enrolment, (struct entry){.action = ACTION_BACK, .step = step});
    runner_enter(runner, NULL);
    return 0;
}

int runner_skip(struct runner *runner, const char *reason, struct problem *problem)
{
    if (runner_need_participant(runner, problem))
        return -1;
    if (current(runner).kind > STEP_TUTORIAL)
        return wrong_kind(runner, "skipped", problem);
    advance(runner, ACTION_SKIP, reason);
    return 0;
}

static bool usable(const struct quality *quality)
{
    bool heart = quality->heart == SIGNAL_GOOD, sc = quality->sc == SIGNAL_GOOD;
    return (heart || sc) && (heart || quality->heart == SIGNAL_ABSENT) &&
           (sc || quality->sc == SIGNAL_ABSENT);
}

static bool touches(enum signal_state state)
{
    return state == SIGNAL_GOOD || state == SIGNAL_SETTLING || state == SIGNAL_NOISY;
}

static bool has_contact(const struct runner *runner)
{
    return touches(runner->quality.heart) || touches(runner->quality.sc);
}

void runner_update(struct runner *runner, const struct update *update)
{
    if (!runner->session)
        return;
    if (!usable(&update->body->quality) || !(update->time - runner->last_update < SILENT_AFTER_S))
        runner->good_since = NAN;
    else if (isnan(runner->good_since))
        runner->good_since = update->time;
    runner->quality = update->body->quality;
    size_t missed = missed_updates(runner, update->time);
    runner->updates += missed;
    runner->lost += missed + !has_contact(runner);
    runner->had_signal |= runner->quality.heart == SIGNAL_GOOD || runner->quality.sc == SIGNAL_GOOD;
    runner->last_update = update->time;
    if (!runner->track)
        return;
    runner->updates++;
    runner->steered += update->state == CAMERA_ADAPTING;
    double age_s = update->time - runner->began;
    if (update->time >= runner->track_due && age_s < TRACK_OVERRUN * length_s(runner)) {
        json_t *point = camera_to_json(&update->camera, update->camera.value);
        json_object_set_new(point, "time", json_real(age_s));
        track_add(runner->track, point);
        json_decref(point);
        runner->track_due = update->time + TRACK_STEP_S;
    }
}

static bool silent(const struct runner *runner)
{
    return !(now(runner) - runner->last_update < SILENT_AFTER_S);
}

/* What a participant can do about the sensor; or NULL. */
static const char *sensor_advice(const struct runner *runner)
{
    char *const *wording = runner->study->wording;
    enum signal_state heart = runner->quality.heart, skin = runner->quality.sc;
    if (silent(runner) || heart == SIGNAL_GAP || skin == SIGNAL_GAP)
        return wording[WORDING_NO_SIGNAL];
    if (heart == SIGNAL_FLAT || heart == SIGNAL_NO_CONTACT)
        return wording[WORDING_NO_PULSE];
    if (skin == SIGNAL_FLAT || skin == SIGNAL_NO_CONTACT)
        return wording[WORDING_NO_SKIN];
    if (heart == SIGNAL_NOISY)
        return wording[WORDING_NOISY_PULSE];
    return skin == SIGNAL_NOISY ? wording[WORDING_NOISY_SKIN] : NULL;
}

/* The rest's last samples may still be on their way. */
static void end_rest(struct runner *runner)
{
    double end = runner->began + length_s(runner);
    struct problem problem;
    if (!(runner->last_update >= end)) {
        if (now(runner) > end + LATE_SAMPLES_S)
            repeat(runner, "the sensor went silent");
    } else if (change(runner, "rest", json_pack("{sf}", "seconds", length_s(runner)), &problem)) {
        repeat(runner, problem.text);
    } else {
        advance(runner, ACTION_DONE, NULL);
    }
}

void runner_release(struct runner *runner)
{
    if (runner->enrolment)
        runner->enrolment->present = false;
    study_free(runner->study);
    free(runner->repeat_reason);
    json_decref(runner->track);
    *runner =
        (struct runner){.host = runner->host, .roster = runner->roster, .offered = runner->offered};
}

void runner_tick(struct runner *runner)
{
    if (!runner->enrolment)
        return;
    if (runner->enrolment->standing == STANDING_REPLACED)
        runner_release(runner);
    else if (!runner->session && runner->enrolment->revisited &&
             monotonic_now() > runner->last_change_until)
        advance(runner, ACTION_SKIP, "the answer was left as it was");
    if (!runner->session)
        return;
    enum step_kind kind = current(runner).kind;
    struct problem unused;
    if (kind == STEP_CHECK) {
        if (runner->last_update - runner->good_since >= length_s(runner))
            advance(runner, ACTION_DONE, NULL);
    } else if (runner->timed && now(runner) >= runner->began + length_s(runner)) {
        if (kind == STEP_REST)
            end_rest(runner);
        else
            runner_end(runner, runner->began + length_s(runner), NULL, NULL, &unused);
    } else if (lost_sensor(runner, now(runner))) {
        runner_end(runner, now(runner), NULL, NULL, &unused);
    }
}

struct step_view runner_view(const struct runner *runner)
{
    const struct enrolment *enrolment = runner->enrolment;
    if (!enrolment)
        return (struct step_view){.study = runner->offered, .remaining_s = NAN};
    struct step_view view = {
        .study = runner->study,
        .enrolled = true,
        .slot = enrolment->slot,
        .index = runner->index,
        .running = runner_running(runner),
        .timed = runner->timed,
        .back = previous_answer(runner) != 0,
        .remaining_s = NAN,
        .notice = runner->repeat_reason ? runner->study->wording[WORDING_AGAIN] : NULL,
    };
    (void)snprintf(view.id, sizeof view.id, "%ld.%zu.%u", enrolment->session, runner->index + 1,
                   enrolment->steps[runner->index].repeats);
    if (view.running)
        view.remaining_s =
            clamp(runner->began + length_s(runner) - now(runner), 0, length_s(runner));
    /* Before a game, only what would have it played again is worth disturbing them for. */
    enum step_kind kind = current(runner).kind;
    bool off = needs_sensor(runner) && (silent(runner) || !has_contact(runner));
    if (sensor_advice(runner) && (kind <= STEP_REST || (kind == STEP_PLAY && off)))
        view.notice = sensor_advice(runner);
    return view;
}

json_t *runner_describe(const struct runner *runner)
{
    struct step_view view = runner_view(runner);
    const struct study *study = view.study;
    if (!study)
        return json_null();
    struct step step = step_view_step(&view);
    bool playing = step.kind == STEP_PLAY;
    long next_slot = runner->offered ? roster_next_slot(runner->roster, runner->offered) : -1;
    return json_pack(
        "{ss ss sb sI sI so so so so sI ss? so so}", "name", study->name, "title", study->title,
        "blinded", study->blinded, "participants", (json_int_t)study->participants, "finished",
        (json_int_t)roster_finished(runner->roster, study->name), "next_slot",
        next_slot < 0 ? json_null() : json_integer(next_slot), "participant",
        json_text(view.enrolled ? runner->enrolment->participant : NULL), "slot",
        view.enrolled ? json_integer((json_int_t)view.slot) : json_null(), "game",
        reference(playing || step.kind == STEP_QUESTION ? (long)step.game + 1 : 0), "games",
        (json_int_t)study->procedure.design.pairs * 2, "condition",
        playing && !study->blinded ? study_condition(study, view.slot, step.game)->name : NULL,
        "repeat_reason", json_text(runner->repeat_reason), "step", step_message(&view));
}
