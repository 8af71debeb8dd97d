#include "tools/affectlab/data/selection.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/store/blinding.h"
#include "daemon/lib/store/lead_in.h"
#include "daemon/lib/study/file.h"
#include "model/base/memory.h"
#include "model/base/names.h"

struct selection selection = {.session = SELECTION_ALL};

int selection_misuse(void)
{
    return command_misuse("--database is needed");
}

static void explain_no_participant(const json_t *sessions, struct problem *problem)
{
    size_t count = json_array_size(sessions);
    const char **labels = allocate(count + 1, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = row_text(json_array_get(sessions, i), "label");
    const char *nearest = name_nearest(selection.participant, labels, count);
    if (selection.session != SELECTION_ALL)
        problem_set(problem, "session %lld belongs to '%s', not '%s'", selection.session, labels[0],
                    selection.participant);
    else if (nearest)
        problem_set(problem, "no participant '%s'; the nearest is '%s'", selection.participant,
                    nearest);
    else
        problem_set(problem, "no participant '%s'%s", selection.participant,
                    count ? "" : "; there are no sessions");
    free(labels);
}

/* What cannot be read counts as blinded. */
static bool is_blinded(sqlite3 *database, const json_t *session)
{
    struct problem unused;
    json_t *files = blinding_study_files(database, row_integer(session, "session"), &unused);
    bool blinded = !files;
    for (size_t i = 0; i < json_array_size(files); i++) {
        struct study *study = study_parse("", json_string_value(json_array_get(files, i)), &unused);
        blinded |= !study || study->blinded;
        study_free(study);
    }
    json_decref(files);
    return blinded;
}

static int keep_blind(sqlite3 *database, json_t *sessions, struct problem *problem)
{
    for (size_t i = 0; i < json_array_size(sessions); i++)
        if (is_blinded(database, json_array_get(sessions, i))) {
            json_object_set_new(json_array_get(sessions, 0), "blinded", json_integer(1));
            return blinding_apply(database, problem);
        }
    return 0;
}

json_t *selection_sessions(sqlite3 *database, struct problem *problem)
{
    json_t *all = selection.session == SELECTION_ALL
                      ? archive_sessions(database, problem)
                      : json_pack("[o]", archive_session(database, selection.session, problem));
    json_t *chosen = all ? json_array() : NULL;
    for (size_t i = 0; chosen && i < json_array_size(all); i++) {
        json_t *row = json_array_get(all, i);
        json_t *owner = lead_in_owner(database, row_integer(row, "session"), problem);
        char *label = owner ? archive_label(owner) : NULL;
        json_object_set_new(row, "labelled", json_boolean(row_text(owner, "participant")));
        json_decref(owner);
        json_object_set_new(row, "label", json_text(label));
        if (!label)
            json_decrefp(&chosen);
        else if (!selection.participant || strcmp(label, selection.participant) == 0)
            json_array_append(chosen, row);
        free(label);
    }
    if (chosen && selection.participant && json_array_size(chosen) == 0) {
        explain_no_participant(all, problem);
        json_decrefp(&chosen);
    }
    if (selection.blind && keep_blind(database, chosen, problem) != 0)
        json_decrefp(&chosen);
    json_decref(all);
    if (!chosen)
        problem_prefix(problem, "%s: ", selection.database);
    return chosen;
}

int selection_claim(struct claim *claim, enum database_mode mode, struct problem *problem)
{
    int result = claim_open(claim, selection.database, mode, problem);
    if (result == 0 && *claim->notice.text)
        command_warn("%s", claim->notice.text);
    return result;
}

void print_warnings(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        command_warn("%s", json_string_value(json_array_get(warnings, i)));
}
