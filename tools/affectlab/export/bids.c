/* A BIDS data set: its own files, and a folder for each participant and session. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"
#include "tools/affectlab/export/bids_session.h"
#include "tools/affectlab/export/file_labels.h"
#include "tools/command/command.h"

#define BIDS_VERSION "1.9.0"

static int write_readme(const char *root, struct problem *problem)
{
    FILE *file = output_open(root, "README", problem);
    if (file)
        fprintf(file,
                "Heart and skin signals of players, exported by affectd %s.\n\n"
                "Each session has its signals (_physio) at 32 Hz. Where it had any, it also has\n"
                "its trials and events (_events), its answers (_beh) and the controls that were\n"
                "steered (_stim). All times are seconds since the session began. Each\n"
                "participant's _sessions table says which sessions are simulated or excluded.\n",
                affectd_version);
    return output_close(file, 0, problem);
}

static int write_descriptions(const char *root, const char *task, struct problem *problem)
{
    json_t *dataset = json_pack("{s:o, s:s, s:s, s:[{s:s, s:s}]}", "Name", json_text(task),
                                "BIDSVersion", BIDS_VERSION, "DatasetType", "raw", "GeneratedBy",
                                "Name", "affectd", "Version", affectd_version);
    if (bids_write_json(root, "dataset_description", ".json", dataset, problem) != 0 ||
        write_readme(root, problem) != 0)
        return -1;
    return bids_write_json(
        root, "participants", ".json",
        json_pack("{s:o}", "code", bids_column("The participant's code in affectd", NULL)),
        problem);
}

static json_t *describe_sessions(void)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "number",
                     bids_column("The session's number in affectd, by which answers name it", NULL),
                     "source", bids_column("The sensor's driver, or the imported format", NULL),
                     "simulated", bids_column("1 if no person was recorded", NULL), "excluded",
                     bids_column("Why the session does not count", NULL), "continues",
                     bids_column("The number of the session that this one carries on", NULL));
}

static void put_session(struct table_writer *writer, const json_t *session, size_t visit)
{
    char label[32];
    snprintf(label, sizeof label, "ses-%zu", visit);
    table_put_text(writer, label);
    table_put_number(writer, row_number(session, "session"));
    table_put_text(writer, row_text(session, "driver"));
    table_put_number(writer, row_number(session, "simulated"));
    table_put_text(writer, row_text(session, "excluded"));
    table_put_number(writer, row_number(session, "previous_session"));
    table_end_row(writer);
}

static int make_folder(const char *path, struct problem *problem)
{
    return mkdir(path, 0777) == 0 ? 0 : problem_set(problem, "%s: %s", path, strerror(errno));
}

static int write_session(sqlite3 *database, const json_t *session, size_t visit, const char *parent,
                         const char *subject, const char *task, struct problem *problem)
{
    int64_t number = row_integer(session, "session");
    char *outer = text_format("%s/ses-%zu", parent, visit);
    char *folder = text_format("%s/beh", outer), *task_label = plain_label(task, "");
    char *stem =
        text_format("%s_ses-%zu_task-%s", subject, visit, *task_label ? task_label : "game");
    int result = make_folder(outer, problem) == 0 && make_folder(folder, problem) == 0
                     ? bids_write_session(database, session, folder, stem, task, problem)
                     : -1;
    free(stem);
    free(task_label);
    free(folder);
    free(outer);
    return result == 0 ? 0 : problem_prefix(problem, "session %" PRId64 ": ", number);
}

static int write_subject(sqlite3 *database, const json_t *sessions, const char *root,
                         const char *subject, const char *task, struct problem *problem)
{
    char *folder = text_format("%s/%s", root, subject);
    struct table_writer writer = {0};
    if (make_folder(folder, problem) == 0 &&
        bids_write_json(folder, subject, "_sessions.json", describe_sessions(), problem) == 0)
        writer = bids_open(folder, subject, "_sessions.tsv", problem);
    int result = writer.file ? 0 : -1;
    if (result == 0)
        fputs("session_id\tnumber\tsource\tsimulated\texcluded\tcontinues\n", writer.file);
    for (size_t i = 0; i < json_array_size(sessions) && result == 0; i++) {
        put_session(&writer, json_array_get(sessions, i), i + 1);
        result = write_session(database, json_array_get(sessions, i), i + 1, folder, subject, task,
                               problem);
    }
    free(folder);
    return output_close(writer.file, result, problem);
}

/* Participant -> sessions. One with no samples has nothing that BIDS can hold. */
static json_t *group_sessions(const struct export *export, struct problem *problem)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(export->sessions); i++) {
        json_t *session = json_array_get(export->sessions, i);
        bool channels[CHANNEL_COUNT];
        if (archive_channels(export->database, row_integer(session, "session"), channels,
                             problem)) {
            json_decref(groups);
            return NULL;
        }
        const char *label = row_text(session, "label");
        if (!memchr(channels, true, sizeof channels))
            command_warn("session %" PRId64 " has no samples, and was left out",
                         row_integer(session, "session"));
        else if (json_object_get(groups, label))
            json_array_append(json_object_get(groups, label), session);
        else
            json_object_set_new(groups, label, json_pack("[O]", session));
    }
    return groups;
}

static int write_subjects(sqlite3 *database, json_t *groups, const char *root, const char *task,
                          struct problem *problem)
{
    struct table_writer writer = bids_open(root, "participants", ".tsv", problem);
    if (!writer.file)
        return -1;
    fputs("participant_id\tcode\n", writer.file);
    json_t *labels = json_object(), *sessions;
    const char *code;
    int result = 0;
    json_object_foreach (groups, code, sessions) {
        char *subject = text_format("sub-%s", distinct_label(labels, code, ""));
        table_put_text(&writer, subject);
        table_put_text(&writer, code);
        table_end_row(&writer);
        result = write_subject(database, sessions, root, subject, task, problem);
        free(subject);
        if (result != 0)
            break;
    }
    json_decref(labels);
    return output_close(writer.file, result, problem);
}

int export_bids(struct export *export, const char *folder, const char *task,
                struct problem *problem)
{
    json_t *groups = group_sessions(export, problem);
    int result = groups ? write_descriptions(folder, task, problem) : -1;
    if (result == 0 && json_object_size(groups) == 0)
        result = problem_set(problem, "no session has samples to export");
    if (result == 0)
        result = write_subjects(export->database, groups, folder, task, problem);
    json_decref(groups);
    return result;
}
