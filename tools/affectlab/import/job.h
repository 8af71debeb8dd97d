/* One recording to import, or one session to add trials to: first read, then stored. */
#pragma once

#include "daemon/lib/store/database.h"
#include "tools/affectlab/input/input.h"

/* Texts may be NULL. */
struct job_settings {
    const char *station, *start;
    const char *rest; /* the label of the rest period; NULL for the usual ones */
    int simulated, again, replace;
};

struct job {
    const struct job_settings *settings;
    char *source, *participant, *notes, *events_path, *trials_path; /* its own; or NULL */

    /* From job_read. */
    struct input_file *input;
    char digest[UUID_SIZE]; /* of the samples alone, however the file was saved */
    json_t *trials;         /* as trial_file_read gives them; or NULL */
    json_t *summary;        /* what --json prints, `warnings` included */

    /* From job_store. */
    int64_t session;
    bool repeated;
};

/* Reads its files whole. It may be called again after job_close_input. */
int job_read(struct job *job, struct problem *problem);
/* The same for a job with no source, whose trials are for `job->session`. */
int job_read_for_session(struct job *job, sqlite3 *database, struct problem *problem);
void job_close_input(struct job *job);
void job_release(struct job *job);

/* In one transaction adds the session, or what an earlier import of it lacks. With `rehearsal`,
 * only finds out whether that would be refused. */
int job_store(struct job *job, sqlite3 *database, bool rehearsal, struct problem *problem);
