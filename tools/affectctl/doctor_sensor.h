/* Why a station's sensor gives no good signal. */
#pragma once

#include "daemon/lib/ports/source_settings.h"
#include "tools/affectctl/findings.h"

/* From a station's status. The port is the daemon's, and is left alone. */
void examine_running(struct findings *findings, const json_t *station, double uptime_s);
/* By opening the port, which takes seconds. `for_service` asks also whether the service could. */
void examine_stopped(struct findings *findings, const struct source_settings *sensors,
                     bool for_service);
