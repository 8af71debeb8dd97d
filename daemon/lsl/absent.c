/* In a build without LSL: refuses the keys that need it. */
#include "daemon/lsl/wanted.h"
#include "daemon/station/service.h"

static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    (void)settings;
    const char *key = key_wanting_lsl(config);
    if (!key)
        return 0;
    problem_set(problem, "this affectd was built without Lab Streaming Layer; install liblsl and "
                         "build it with -Dlsl=enabled");
    return section_blame(config->section, key, problem);
}

const struct service lsl_service = {.load = load};
