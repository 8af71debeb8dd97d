#include <math.h>
#include <stdlib.h>

#include "daemon/lib/store/study_rows.h"
#include "daemon/lib/study/file.h"
#include "daemon/lib/study/runner_private.h"
#include "proto/json/fields.h"

/* Takes over `study`. */
static void admit(struct runner *runner, struct enrolment *enrolment, struct study *study)
{
    runner_release(runner);
    runner->enrolment = enrolment;
    runner->study = study;
    runner->index = enrolment_step(enrolment);
    enrolment->present = true;
}

static int admit_again(struct runner *runner, struct enrolment *enrolment, struct problem *problem)
{
    struct study *study = study_parse("the stored study file", enrolment->definition, problem);
    if (!study)
        return -1;
    if (procedure_step_count(&study->procedure) != enrolment->step_count) {
        study_free(study);
        return problem_set(problem, "the stored study file does not match the stored steps");
    }
    admit(runner, enrolment, study);
    return 0;
}

static long start_session(struct runner *runner, const char *participant, const char *notes)
{
    runner->host.start_session(runner->host.context, participant, notes);
    return runner->host.session->number;
}

static void enter_session(struct runner *runner, long session, const char *reason)
{
    runner->session = session;
    runner->host.session->in_study = true;
    runner->last_update = NAN;
    runner_log(runner, runner->enrolment, (struct entry){.action = ACTION_START, .reason = reason});
}

static void reopen_from(struct runner *runner, size_t game, const char *reason)
{
    const struct procedure *procedure = &runner->study->procedure;
    size_t end = procedure_game_step(procedure, (game / 2 + 1) * 2);
    for (size_t index = procedure_game_step(procedure, game); index < end; index++)
        runner_reopen(runner, index, reason);
}

/* Two games can be compared only if played one after the other. */
static void reopen_unfinished_pair(struct runner *runner, const char *reason)
{
    const struct procedure *procedure = &runner->study->procedure;
    for (size_t index = 0; index < runner->enrolment->step_count; index++) {
        struct step step = procedure_step(procedure, index);
        if (step.kind >= STEP_PLAY && !runner->enrolment->steps[index].done)
            reopen_from(runner, 2 * step.pair, reason);
    }
}

/* A new sitting needs its own check and baseline. */
static void sit_again(struct runner *runner, const char *notes)
{
    static const char reason[] = "a new sitting";
    struct enrolment *enrolment = runner->enrolment;
    enter_session(runner, start_session(runner, enrolment->participant, notes), reason);
    runner->sitting = runner->session;
    for (size_t index = 0; index < procedure_game_step(&runner->study->procedure, 0); index++)
        if (procedure_step(&runner->study->procedure, index).kind != STEP_TUTORIAL ||
            !enrolment->steps[index].done)
            runner_reopen(runner, index, reason);
    reopen_unfinished_pair(runner, reason);
}

static int resume(struct runner *runner, struct enrolment *enrolment, long slot, const char *notes,
                  struct problem *problem)
{
    const char *code = enrolment->participant;
    if (enrolment->standing == STANDING_FINISHED)
        return problem_set(problem, "%s has already finished this study", code);
    if (enrolment->standing == STANDING_REPLACED)
        return problem_set(problem, "%s was replaced; give the newcomer a code of their own", code);
    if (enrolment->present)
        return problem_set(problem, "%s is taking part at another station", code);
    if (slot != ANY_SLOT && (size_t)slot != enrolment->slot)
        return problem_set(problem, "%s already has slot %zu", code, enrolment->slot);
    if (admit_again(runner, enrolment, problem))
        return -1;
    sit_again(runner, notes);
    runner_enter(runner, NULL);
    return 0;
}

static long choose_slot(const struct runner *runner, long wanted, struct problem *problem)
{
    const struct study *study = runner->offered;
    long next = roster_next_slot(runner->roster, study);
    if (wanted == PILOT_SLOT || (wanted == ANY_SLOT && next >= 0))
        return wanted == PILOT_SLOT ? PILOT_SLOT : next;
    if (wanted == ANY_SLOT)
        return problem_set(problem,
                           "all %zu slots are taken; replace someone, or raise "
                           "'participants' in the study file",
                           study->participants);
    if ((size_t)wanted > study->participants)
        return problem_set(problem, "this study has %zu slots", study->participants);
    const struct enrolment *holder = roster_holder(runner->roster, study->name, (size_t)wanted);
    if (holder)
        return problem_set(problem, "%s has slot %ld", holder->participant, wanted);
    if (next == PILOT_SLOT)
        return problem_set(problem, "a pilot must play first, to give the sham games a camera");
    return wanted;
}

int runner_start(struct runner *runner, const char *participant, long slot, const char *notes,
                 struct problem *problem)
{
    if (runner->session)
        return problem_set(problem, "%s is still taking part here; stop them first",
                           runner->enrolment->participant);
    const struct study *offered = runner->offered;
    struct enrolment *enrolment = roster_find(runner->roster, offered->name, participant);
    if (enrolment)
        return resume(runner, enrolment, slot, notes, problem);
    slot = choose_slot(runner, slot, problem);
    struct study *study = slot < 0 ? NULL : study_parse(offered->name, offered->source, problem);
    if (!study)
        return -1;
    size_t steps = procedure_step_count(&study->procedure);
    long session = start_session(runner, participant, notes);
    study_rows_enrol(runner->host.batch, session, study->name, slot, (int64_t)steps, study->source);
    admit(runner,
          roster_add(runner->roster, session, study->name, participant, (size_t)slot, steps,
                     study->source),
          study);
    enter_session(runner, session, NULL);
    runner_enter(runner, NULL);
    return 0;
}

int runner_carry_on(struct runner *runner, struct enrolment *enrolment, long session,
                    struct problem *problem)
{
    static const char reason[] = "the daemon restarted";
    if (admit_again(runner, enrolment, problem))
        return -1;
    bool interrupted = session && runner_running(runner);
    if (session)
        enter_session(runner, session, reason);
    if (interrupted)
        runner_reopen(runner, runner->index, reason);
    runner_enter(runner, interrupted ? reason : NULL);
    return 0;
}

static void leave(struct runner *runner, const char *reason)
{
    if (runner_running(runner))
        runner_reopen(runner, runner->index, reason ? reason : "the participant stopped");
    runner_log(runner, runner->enrolment, (struct entry){.action = ACTION_STOP, .reason = reason});
    runner->host.session->blinded = false;
    runner_release(runner);
}

void runner_refresh(struct runner *runner)
{
    if (runner->session && runner->host.session->number != runner->session) {
        runner->session = 0;
        runner->trial_open = false;
        leave(runner, "the session was ended");
    }
    runner_tick(runner);
}

int runner_stop(struct runner *runner, const char *reason, struct problem *problem)
{
    if (runner->enrolment && !runner->session) {
        runner_release(runner);
        return 0;
    }
    if (runner_need_participant(runner, problem))
        return -1;
    leave(runner, reason);
    runner->host.stop_session(runner->host.context);
    return 0;
}

/* From 1, or 0 if none has begun. After a redo it need not be the highest. */
static size_t newest_game(const struct runner *runner)
{
    const struct procedure *procedure = &runner->study->procedure;
    struct trial_key newest = {0};
    size_t found = 0;
    for (size_t game = 0; game < 2 * procedure->design.pairs; game++) {
        struct trial_key trial =
            runner->enrolment->steps[procedure_game_step(procedure, game)].trial;
        if (trial.session > newest.session ||
            (trial.session == newest.session && trial.number > newest.number)) {
            newest = trial;
            found = game + 1;
        }
    }
    return found;
}

int runner_redo(struct runner *runner, size_t game, const char *reason, struct problem *problem)
{
    if (!runner->enrolment)
        return runner_need_participant(runner, problem);
    const struct procedure *procedure = &runner->study->procedure;
    size_t newest = newest_game(runner);
    game = game ? game : newest;
    if (!game)
        return problem_set(problem, "no game has been played yet");
    size_t index = procedure_game_step(procedure, game - 1);
    if (game > 2 * procedure->design.pairs || !runner->enrolment->steps[index].begun)
        return problem_set(problem, "game %zu has not been played", game);

    size_t pair = (game - 1) / 2;
    bool just_played = runner->session && pair == (newest - 1) / 2 &&
                       runner->enrolment->steps[index].trial.session >= runner->sitting;
    if (!runner->session)
        sit_again(runner, NULL);
    runner_log(runner, runner->enrolment,
               (struct entry){.action = ACTION_REDO, .step = index + 1, .reason = reason});
    if (!just_played)
        reopen_unfinished_pair(runner, reason);
    reopen_from(runner, just_played ? game - 1 : 2 * pair, reason);
    runner_enter(runner, reason);
    return 0;
}

int runner_replace(struct runner *runner, const char *participant, const char *reason,
                   struct problem *problem)
{
    const char *study = runner->offered->name;
    struct enrolment *enrolment = roster_find(runner->roster, study, participant);
    if (!enrolment)
        return problem_set(problem, "nobody called '%s' is in this study", participant);
    if (enrolment->standing == STANDING_REPLACED)
        return problem_set(problem, "%s has already been replaced", enrolment->participant);
    if (enrolment == runner->enrolment)
        runner_stop(runner, reason, problem);
    else if (enrolment->present && enrolment->standing == STANDING_ACTIVE)
        return problem_set(problem, "%s is taking part at another station; replace them there",
                           enrolment->participant);
    runner_log(runner, enrolment, (struct entry){.action = ACTION_REPLACE, .reason = reason});
    study_rows_exclude(runner->host.batch, enrolment->session, reason);
    return 0;
}
