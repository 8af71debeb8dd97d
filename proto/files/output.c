#include "proto/files/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define OPEN_FOLDERS_MOST 8

struct output {
    struct output *next;
    char *target;
    char *draft; /* NULL for a device, a pipe or a nameless file, where renaming is of no use */
    FILE *file;
    bool shared;
};

static struct output *unfinished;

static struct {
    bool wanted, for_group;
    gid_t group;
} privacy;

void output_keep_private(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    privacy.for_group = (status.st_mode & S_IRGRP) &&
                        (!privacy.wanted || (privacy.for_group && privacy.group == status.st_gid));
    privacy.group = status.st_gid;
    privacy.wanted = true;
}

/* Some file systems have no owners or modes, so failure is no error. */
static void protect(int descriptor, bool shared)
{
    struct stat status;
    mode_t mask = umask(077);
    umask(mask);
    if (privacy.wanted && !shared)
        mask |= privacy.for_group && fchown(descriptor, (uid_t)-1, privacy.group) == 0 ? 027 : 077;
    if (fstat(descriptor, &status) == 0)
        fchmod(descriptor, (S_ISDIR(status.st_mode) ? 0777 : 0666) & ~mask);
}

void output_protect_redirection(FILE *file)
{
    struct stat status;
    if (privacy.wanted && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size == 0 && (status.st_mode & 077))
        protect(fileno(file), false);
}

static int fail_errno(const char *path, struct problem *problem)
{
    return problem_set(problem, "%s: %s", path, strerror(errno));
}

/* A folder's draft stays, since a handler cannot safely walk it. */
static void remove_drafts_and_stop(int signal_number)
{
    for (const struct output *output = unfinished; output; output = output->next)
        if (output->draft)
            unlink(output->draft);
    raise(signal_number);
}

static void watch_signal(int signal_number)
{
    struct sigaction now, action = {.sa_handler = remove_drafts_and_stop, .sa_flags = SA_RESETHAND};
    if (sigaction(signal_number, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        sigaction(signal_number, &action, NULL);
}

static int seal(const char *path, bool shared)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    protect(descriptor, shared);
    int result = fsync(descriptor) == 0 || errno == EINVAL ? 0 : -1;
    close(descriptor);
    return result;
}

static int seal_folder(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)place;
    return kind == FTW_D ? seal(path, false) : 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int finish(struct output *output, int result, struct problem *problem)
{
    if (output->draft && result == 0 &&
        (nftw(output->draft, seal_folder, OPEN_FOLDERS_MOST, FTW_PHYS) != 0 ||
         seal(output->draft, output->shared) != 0 || rename(output->draft, output->target) != 0))
        result = fail_errno(output->target, problem);
    if (output->draft && result != 0)
        nftw(output->draft, remove_entry, OPEN_FOLDERS_MOST, FTW_DEPTH | FTW_PHYS);
    struct output **link = &unfinished;
    while (*link != output)
        link = &(*link)->next;
    *link = output->next;
    free(output->draft);
    free(output->target);
    free(output);
    return result;
}

static struct output *begin(const char *path)
{
    struct output *output = allocate(1, sizeof *output);
    output->target = realpath(path, NULL); /* so that a link, or ".", is written through */
    if (!output->target)
        output->target = text_copy(path);
    for (size_t length = strlen(output->target); length > 1 && output->target[length - 1] == '/';)
        output->target[--length] = '\0';
    output->next = unfinished;
    unfinished = output;
    return output;
}

static bool is_database(const char *path)
{
    struct stat status;
    char start[16] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    return strcmp(start, "SQLite format 3") == 0;
}

static struct stat *spared;
static size_t spared_count, spared_capacity;

static bool is_spared(const char *path)
{
    struct stat status;
    size_t count = stat(path, &status) == 0 ? spared_count : 0;
    for (size_t i = 0; i < count; i++)
        if (status.st_dev == spared[i].st_dev && status.st_ino == spared[i].st_ino)
            return true;
    return false;
}

void output_spare(const char *path)
{
    if (!path || is_spared(path))
        return;
    spared = reserve(spared, &spared_capacity, spared_count + 1, sizeof *spared);
    struct stat *status = &spared[spared_count];
    spared_count += stat(path, status) == 0 && S_ISREG(status->st_mode);
}

int output_check_target(const char *path, struct problem *problem)
{
    static const char *const companions[] = {"-wal", "-shm", "-journal", "-unsaved", "-queued"};
    if (is_spared(path))
        return problem_set(problem, "%s: that would overwrite the data", path);
    if (is_database(path))
        return problem_set(problem, "%s is a database, and will not be overwritten", path);
    char *real = realpath(path, NULL), *stem = real ? real : text_copy(path);
    char *suffix = strrchr(stem, '-');
    int result = 0;
    if (suffix && name_find(suffix, companions, COUNT_OF(companions)) >= 0) {
        *suffix = '\0';
        if (is_database(stem))
            result = problem_set(problem,
                                 "%s is part of the database %s, and will not be "
                                 "overwritten",
                                 path, stem);
    }
    free(stem);
    return result;
}

/* The draft is its owner's alone until it is finished. */
static int make_draft(struct output *output, enum draft_kind kind, struct problem *problem)
{
    if (output_check_target(output->target, problem) != 0)
        return -1;
    watch_signal(SIGINT);
    watch_signal(SIGTERM);
    const char *target = output->target, *base = basename(target);
    char *draft = text_format("%.*spart-%d-%s", (int)(base - target), target, getpid(), base);
    if ((kind == DRAFT_FOLDER ? mkdir(draft, 0700) : mknod(draft, S_IFREG | 0600, 0)) != 0) {
        fail_errno(target, problem);
        free(draft);
        return -1;
    }
    output->draft = draft;
    return 0;
}

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int entries = 0;
    while (entries <= 2 && readdir(folder))
        entries++;
    closedir(folder);
    return entries <= 2;
}

const char *draft_begin(const char *path, enum draft_kind kind, struct problem *problem)
{
    struct output *output = begin(path);
    if (access(path, F_OK) == 0 && !(kind == DRAFT_FOLDER && is_empty_folder(path)))
        problem_set(problem, "%s is already there; choose a new name", path);
    else if (make_draft(output, kind, problem) == 0)
        return output->draft;
    finish(output, -1, problem);
    return NULL;
}

int draft_end(const char *draft, int result, struct problem *problem)
{
    for (struct output *output = unfinished; draft && output; output = output->next)
        if (output->draft == draft)
            return finish(output, result, problem);
    return -1;
}

static ssize_t write_compressed(void *file, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, file);
}

static int close_compressed(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *open_stream(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".gz") != 0)
        return fopen(path, "we");
    gzFile compressed = gzopen(path, "wbe");
    cookie_io_functions_t functions = {.write = write_compressed, .close = close_compressed};
    return compressed ? fopencookie(compressed, "w", functions) : NULL;
}

static FILE *open_output(const char *path, bool shared, struct problem *problem)
{
    struct output *output = begin(path);
    struct stat status;
    bool is_device = stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !status.st_nlink);
    output->shared = shared;
    if (is_device || make_draft(output, DRAFT_FILE, problem) == 0) {
        output->file = open_stream(is_device ? path : output->draft);
        if (output->file)
            return output->file;
        fail_errno(path, problem);
    }
    finish(output, -1, problem);
    return NULL;
}

FILE *output_open(const char *folder, const char *name, struct problem *problem)
{
    char *path = folder ? text_format("%s/%s", folder, name) : text_copy(name);
    FILE *file = open_output(path, false, problem);
    free(path);
    return file;
}

FILE *output_open_shared(const char *path, struct problem *problem)
{
    return open_output(path, true, problem);
}

int output_close(FILE *file, int result, struct problem *problem)
{
    for (struct output *output = unfinished; file && output; output = output->next) {
        if (output->file != file)
            continue;
        bool failed = ferror(file);
        if ((fclose(file) != 0 || failed) && result == 0)
            result = fail_errno(output->target, problem);
        return finish(output, result, problem);
    }
    return -1;
}

int output_write(const char *path, const void *bytes, size_t size, struct problem *problem)
{
    FILE *file = output_open(NULL, path, problem);
    if (file)
        fwrite(bytes, 1, size, file);
    return output_close(file, 0, problem);
}

int output_write_json(const char *path, const json_t *value, struct problem *problem)
{
    FILE *file = output_open_shared(path, problem);
    if (!file)
        return -1;
    bool written = json_dumpf(value, file, JSON_INDENT(2)) == 0 || ferror(file);
    fputc('\n', file);
    return output_close(
        file, written ? 0 : problem_set(problem, "%s: nothing valid to write", path), problem);
}
