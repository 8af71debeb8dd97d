#include "daemon/lib/store/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "daemon/lib/store/queue_note.h"
#include "daemon/lib/store/unsaved.h"

int claim_open(struct claim *claim, const char *path, enum database_mode mode,
               struct problem *problem)
{
    /* flock is separate from SQLite's fcntl locks, but closing any descriptor of the file drops
     * those: so this one is closed only after the database. */
    int flags = O_RDWR | O_CLOEXEC | (mode == DATABASE_CREATE ? O_CREAT : 0);
    *claim = (struct claim){.descriptor = open(path, flags, 0640)};
    if (claim->descriptor < 0)
        return problem_set(problem, "%s: %s", path,
                           errno == EACCES ? "this user may not write to it" : strerror(errno));
    if (flock(claim->descriptor, LOCK_EX | LOCK_NB) != 0)
        return problem_set(problem, "%s: in use by another affectd, or by an import or merge",
                           path);
    claim->database = database_open(path, mode, problem);
    if (!claim->database || unsaved_restore(claim->database, &claim->notice, problem) != 0)
        return -1;
    /* A disk that is still full must not keep the daemon from starting. */
    queue_note_restore(claim->database, &claim->notice);
    return 0;
}

void claim_close(struct claim *claim)
{
    sqlite3_close(claim->database);
    if (claim->descriptor >= 0)
        close(claim->descriptor);
    *claim = (struct claim){.descriptor = -1};
}
