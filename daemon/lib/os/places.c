#include "daemon/lib/os/places.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/build_facts.h"
#include "model/base/memory.h"

const char affectd_version[] = AFFECTD_VERSION;

static const struct {
    const char *installed, *built, *source;
} places[] = {
    [PLACE_DRIVERS] = {DRIVER_DIR, .built = "drivers"},
    [PLACE_MODELS] = {DATA_DIR "/models", .source = "conf/models"},
    [PLACE_STUDIES] = {DATA_DIR "/studies", .source = "conf/studies"},
    [PLACE_PAGES] = {DATA_DIR "/pages", .source = "daemon/gateway/web/pages"},
    [PLACE_GATEWAY] = {HELPER_DIR "/affectd-gateway", .built = "affectd-gateway"},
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
        return text_copy(places[place].installed);
    char *program_dir = dirname(program);

    if (strcmp(strrchr(program_dir, '/'), "/tests") == 0) /* their programs are one folder down */
        program_dir = dirname(program_dir);
    char *marker = text_format("%s/build.ninja", program_dir);
    int in_build_tree = access(marker, F_OK) == 0;
    free(marker);
    if (!in_build_tree)
        return installed_path(program_dir, places[place].installed);
    if (places[place].built)
        return text_format("%s/%s", program_dir, places[place].built);
    return text_format("%s/%s", SOURCE_DIR, places[place].source);
}

char *path_beside(const char *file, const char *path)
{
    const char *slash = path[0] == '/' ? NULL : strrchr(file, '/');
    return text_format("%.*s%s", slash ? (int)(slash - file) + 1 : 0, file, path);
}
