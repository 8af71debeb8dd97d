#include "daemon/lib/study/roster.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/session/participant.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/store/study_rows.h"
#include "daemon/lib/study/track.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

#define DONORS_KEPT 64

const char *const action_names[ACTION_COUNT] = {"start", "begin", "done",   "skip",    "again",
                                                "redo",  "stop",  "finish", "replace", "back"};

static void set_standing(struct enrolment *enrolment, enum standing standing, const char *reason)
{
    enrolment->standing = standing;
    free(enrolment->reason);
    enrolment->reason = text_copy(reason);
}

void enrolment_apply(struct enrolment *enrolment, const struct entry *entry)
{
    struct progress nowhere = {0};
    struct progress *step = entry->step >= 1 && entry->step <= enrolment->step_count
                                ? &enrolment->steps[entry->step - 1]
                                : &nowhere;
    enrolment->entry_count++;
    enrolment->last_session = entry->session;
    if (entry->action != ACTION_START)
        enrolment->revisited = entry->action == ACTION_BACK && step->done ? entry->step : 0;
    if (entry->action == ACTION_AGAIN || entry->action == ACTION_STOP)
        enrolment->last_begun = 0;
    switch (entry->action) {
    case ACTION_START:
        set_standing(enrolment, STANDING_ACTIVE, NULL);
        break;
    case ACTION_BEGIN:
        step->begun = true;
        enrolment->last_begun = step == &nowhere ? 0 : entry->step;
        step->trial = (struct trial_key){entry->session, entry->trial};
        break;
    case ACTION_DONE:
    case ACTION_SKIP:
        if (!step->done)
            step->done_session = entry->session;
        if (step->done_session == entry->session)
            step->done_time = fmax(step->done_time, entry->time);
        step->done = true;
        break;
    case ACTION_AGAIN:
        *step = (struct progress){.repeats = step->repeats + 1};
        break;
    case ACTION_STOP:
        set_standing(enrolment, STANDING_STOPPED, entry->reason);
        break;
    case ACTION_FINISH:
        set_standing(enrolment, STANDING_FINISHED, NULL);
        break;
    case ACTION_REPLACE:
        set_standing(enrolment, STANDING_REPLACED, entry->reason);
        break;
    default:
        break;
    }
}

size_t enrolment_step(const struct enrolment *enrolment)
{
    if (enrolment->revisited)
        return enrolment->revisited - 1;
    size_t index = 0;
    while (index < enrolment->step_count && enrolment->steps[index].done)
        index++;
    return index;
}

struct enrolment *roster_add(struct roster *roster, long session, const char *study,
                             const char *participant, size_t slot, size_t steps,
                             const char *definition)
{
    struct enrolment *enrolment = allocate(1, sizeof *enrolment);
    *enrolment = (struct enrolment){
        .session = session,
        .last_session = session,
        .participant = text_copy(participant),
        .definition = text_copy(definition),
        .slot = slot,
        .standing = STANDING_STOPPED,
        .steps = allocate(steps + 1, sizeof(struct progress)),
        .step_count = steps,
    };
    (void)snprintf(enrolment->study, NAME_SIZE, "%s", study);
    roster->enrolments = (struct enrolment **)reserve((void *)roster->enrolments, &roster->capacity,
                                                      roster->count + 1, sizeof(void *));
    roster->enrolments[roster->count++] = enrolment;
    return enrolment;
}

void roster_release(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        struct enrolment *enrolment = roster->enrolments[i];
        free(enrolment->participant);
        free(enrolment->definition);
        free(enrolment->reason);
        free(enrolment->steps);
        free(enrolment);
    }
    for (size_t i = 0; i < roster->donor_count; i++)
        json_decref(roster->donors[i].track);
    free((void *)roster->enrolments);
    free(roster->donors);
    *roster = (struct roster){0};
}

static bool belongs(const struct enrolment *enrolment, const char *study)
{
    return strcmp(enrolment->study, study) == 0;
}

static bool counts(const struct enrolment *enrolment, const char *study)
{
    return enrolment->standing != STANDING_REPLACED && belongs(enrolment, study);
}

struct enrolment *roster_find(const struct roster *roster, const char *study,
                              const char *participant)
{
    for (size_t i = 0; i < roster->count; i++)
        if (belongs(roster->enrolments[i], study) &&
            participants_alike(roster->enrolments[i]->participant, participant))
            return roster->enrolments[i];
    return NULL;
}

struct enrolment *roster_by_session(const struct roster *roster, long session)
{
    size_t low = 0, high = roster->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roster->enrolments[middle]->session == session)
            return roster->enrolments[middle];
        if (roster->enrolments[middle]->session < session)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

void roster_relabel(struct roster *roster, long session, const char *participant)
{
    for (size_t i = 0; i < roster->count; i++) {
        struct enrolment *enrolment = roster->enrolments[i];
        if (enrolment->last_session == session) {
            free(enrolment->participant);
            enrolment->participant = text_copy(participant);
        }
    }
}

const struct enrolment *roster_holder(const struct roster *roster, const char *study, size_t slot)
{
    for (size_t i = 0; i < roster->count; i++)
        if (roster->enrolments[i]->slot == slot && counts(roster->enrolments[i], study))
            return roster->enrolments[i];
    return NULL;
}

long roster_next_slot(const struct roster *roster, const struct study *study)
{
    bool taken[PARTICIPANTS_MOST + 1] = {0};
    for (size_t i = 0; i < roster->count; i++)
        if (counts(roster->enrolments[i], study->name))
            taken[roster->enrolments[i]->slot] = true;
    bool needs_pilot = study_arm(study, ARM_SHAM) && !roster_donor(roster, study->name, NULL);
    for (size_t slot = 1; slot <= study->participants; slot++)
        if (!taken[slot])
            return needs_pilot ? PILOT_SLOT : (long)slot;
    return -1;
}

size_t roster_finished(const struct roster *roster, const char *study)
{
    size_t finished = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const struct enrolment *enrolment = roster->enrolments[i];
        finished += enrolment->standing == STANDING_FINISHED && enrolment->slot != PILOT_SLOT &&
                    belongs(enrolment, study);
    }
    return finished;
}

json_t *roster_describe(const struct roster *roster, const char *study)
{
    static const char *const names[] = {"active", "stopped", "finished", "replaced"};
    json_t *rows = json_array();
    for (size_t i = 0; i < roster->count; i++) {
        const struct enrolment *enrolment = roster->enrolments[i];
        if (!belongs(enrolment, study))
            continue;
        json_int_t done = 0;
        for (size_t step = 0; step < enrolment->step_count; step++)
            done += enrolment->steps[step].done;
        bool left = enrolment->standing == STANDING_ACTIVE && !enrolment->present;
        json_array_append_new(
            rows,
            json_pack("{so sI ss sI sI sI so}", "participant", json_text(enrolment->participant),
                      "slot", (json_int_t)enrolment->slot, "status",
                      names[left ? STANDING_STOPPED : enrolment->standing], "session",
                      (json_int_t)enrolment->last_session, "steps_done", done, "steps",
                      (json_int_t)enrolment->step_count, "reason", json_text(enrolment->reason)));
    }
    return rows;
}

void roster_drop_donor(struct roster *roster, struct trial_key trial)
{
    for (size_t i = 0; i < roster->donor_count; i++) {
        struct donor *donor = &roster->donors[i];
        if (donor->trial.session == trial.session && donor->trial.number == trial.number) {
            json_decref(donor->track);
            memmove(donor, donor + 1, (--roster->donor_count - i) * sizeof *donor);
            return;
        }
    }
}

void roster_add_donor(struct roster *roster, const struct enrolment *enrolment,
                      struct trial_key trial, json_t *track, long uses)
{
    roster->donors = reserve(roster->donors, &roster->donor_capacity, roster->donor_count + 1,
                             sizeof *roster->donors);
    roster->donors[roster->donor_count++] = (struct donor){enrolment, trial, track, uses};
    size_t kept = 0;
    for (size_t i = roster->donor_count; i-- > 0;)
        if (belongs(roster->donors[i].enrolment, enrolment->study) && ++kept > DONORS_KEPT)
            roster_drop_donor(roster, roster->donors[i].trial);
}

struct donor *roster_donor(const struct roster *roster, const char *study,
                           const struct enrolment *except)
{
    struct donor *best = NULL;
    for (size_t i = 0; i < roster->donor_count; i++) {
        struct donor *donor = &roster->donors[i];
        if (donor->enrolment != except && counts(donor->enrolment, study) &&
            (!best || donor->uses <= best->uses))
            best = donor;
    }
    return best;
}

static const char *text(const json_t *row, const char *column)
{
    const char *value = row_text(row, column);
    return value ? value : "";
}

static void take_enrolment(struct roster *roster, const json_t *row)
{
    long slot = row_integer(row, "slot"), steps = row_integer(row, "steps");
    if (slot >= 0 && slot <= PARTICIPANTS_MOST && steps > 0 && steps <= STEPS_MOST)
        roster_add(roster, row_integer(row, "session"), text(row, "study"),
                   text(row, "participant"), (size_t)slot, (size_t)steps, text(row, "definition"));
}

static void take_entry(struct roster *roster, const json_t *row)
{
    struct enrolment *enrolment = roster_by_session(roster, row_integer(row, "enrolment_session"));
    int action = name_find(text(row, "action"), action_names, ACTION_COUNT);
    if (!enrolment || action < 0)
        return;
    enrolment_apply(enrolment, &(struct entry){
                                   .action = (enum action)action,
                                   .session = row_integer(row, "session"),
                                   .time = row_number(row, "time"),
                                   .step = (size_t)row_integer(row, "step"),
                                   .reason = row_text(row, "reason"),
                                   .trial = row_integer(row, "trial"),
                               });
    enrolment->entry_count = (size_t)row_integer(row, "number");
}

static void take_donor(struct roster *roster, const json_t *row)
{
    const struct enrolment *enrolment = roster_by_session(roster, row_integer(row, "enrolment"));
    json_t *points = json_loads(text(row, "track"), 0, NULL), *track = json_object();
    for (size_t i = 0; i < json_array_size(points); i++)
        track_add(track, json_array_get(points, i));
    json_decref(points);
    if (enrolment && json_object_size(track))
        roster_add_donor(roster, enrolment,
                         (struct trial_key){row_integer(row, "session"), row_integer(row, "trial")},
                         json_incref(track), row_integer(row, "uses"));
    json_decref(track);
}

int roster_load(struct roster *roster, sqlite3 *database, struct problem *problem)
{
    static const struct {
        json_t *(*read)(sqlite3 *database, struct problem *problem);
        void (*take)(struct roster *roster, const json_t *row);
    } queries[] = {
        {study_rows_enrolments, take_enrolment},
        {study_rows_entries, take_entry},
        {study_rows_donors, take_donor},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        json_t *rows = queries[i].read(database, problem);
        if (!rows)
            return -1;
        for (size_t row = 0; row < json_array_size(rows); row++)
            queries[i].take(roster, json_array_get(rows, row));
        json_decref(rows);
    }
    return 0;
}
