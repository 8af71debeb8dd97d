#include "tools/affectlab/learn/destination.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "proto/files/output.h"
#include "tools/affectlab/learn/source.h"

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool same_file(const char *path, const char *other)
{
    struct stat first, second;
    return other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int destination_check(const char *path, bool as_folder, struct problem *problem)
{
    if (!path)
        return 0;
    bool exists = access(path, F_OK) == 0;
    if (exists && is_folder(path) != as_folder)
        return problem_set(problem, "%s: %s", path, strerror(as_folder ? ENOTDIR : EISDIR));
    if (same_file(path, source.objects) || same_file(path, source.pairs) ||
        same_file(path, source.answers))
        return problem_set(problem, "%s: that would overwrite the data", path);
    if (refuse_database_as_output(path, problem))
        return -1;
    char *copy = text_copy(path);
    int status = access(exists ? path : dirname(copy), W_OK)
                     ? problem_set(problem, "%s: %s", path, strerror(errno))
                     : 0;
    free(copy);
    return status;
}
