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

int destination_check(const char *path, bool as_folder, struct problem *problem)
{
    if (!path)
        return 0;
    bool exists = access(path, F_OK) == 0;
    if (exists && is_folder(path) != as_folder)
        return problem_set(problem, "%s: %s", path, strerror(as_folder ? ENOTDIR : EISDIR));
    output_spare(source.objects);
    output_spare(source.pairs);
    output_spare(source.answers);
    if (output_check_target(path, problem))
        return -1;
    char *copy = text_copy(path);
    int status = access(exists ? path : dirname(copy), W_OK)
                     ? problem_set(problem, "%s: %s", path, strerror(errno))
                     : 0;
    free(copy);
    return status;
}
