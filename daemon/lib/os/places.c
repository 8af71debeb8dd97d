#include "daemon/lib/os/places.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/build_facts.h"
#include "model/base/memory.h"

const char affectd_version[] = AFFECTD_VERSION;

static const char *const places[] = {
    [PLACE_DRIVERS] = DRIVER_DIR,
    [PLACE_MODELS] = DATA_DIR "/models",
    [PLACE_STUDIES] = DATA_DIR "/studies",
    [PLACE_PAGES] = DATA_DIR "/pages",
    [PLACE_GATEWAY] = HELPER_DIR "/affectd-gateway",
    [PLACE_AFFECTLAB] = BIN_DIR "/affectlab",
};

/* The tree may have been staged or moved: what precedes BIN_DIR's own part is the real prefix. */
static char *installed_path(char *program_dir, const char *configured)
{
    size_t shared = 0;
    for (size_t i = 0; BIN_DIR[i] && BIN_DIR[i] == configured[i]; i++)
        if (configured[i] == '/')
            shared = i;
    const char *own_parts[] = {&BIN_DIR[shared], &HELPER_DIR[shared]};
    for (size_t i = 0; i < COUNT_OF(own_parts); i++) {
        size_t length = strlen(program_dir), own = strlen(own_parts[i]);
        if (length >= own && strcmp(program_dir + length - own, own_parts[i]) == 0)
            return text_format("%.*s%s", (int)(length - own), program_dir, configured + shared);
    }
    return text_copy(configured);
}

char *place_path(enum place place)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return text_copy(places[place]);
    char *program_dir = dirname(program);

    /* A program that has not been installed has a folder of links beside it. */
    char *link = text_format("%s/uninstalled%s", program_dir, strrchr(places[place], '/'));
    char *path = realpath(link, NULL);
    free(link);
    return path ? path : installed_path(program_dir, places[place]);
}

char *path_beside(const char *file, const char *path)
{
    const char *slash = path[0] == '/' ? NULL : strrchr(file, '/');
    return text_format("%.*s%s", slash ? (int)(slash - file) + 1 : 0, file, path);
}
