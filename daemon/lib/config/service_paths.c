#include "daemon/lib/config/service_paths.h"

#include <stdlib.h>
#include <string.h>

bool is_service_config(const char *path)
{
    char *real = realpath(path, NULL), *service = realpath(CONFIG_DEFAULT_PATH, NULL);
    bool same = real && service && strcmp(real, service) == 0;
    free(service);
    free(real);
    return same;
}
