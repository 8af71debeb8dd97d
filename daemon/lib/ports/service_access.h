/* Whether the system's service could open a port, whoever asks. It goes by the node's mode and by
 * affectd.service as shipped, and so knows neither ACLs nor a unit that has been edited. */
#pragma once

#include <stdbool.h>

#define SERVICE_USER "affectd"

enum service_access {
    SERVICE_UNKNOWN, /* this machine has no such user, or the caller cannot see the port */
    SERVICE_MAY_OPEN,
    SERVICE_FORBIDDEN,
};

enum service_access service_access(const char *port);
/* True for a port in a folder that the unit hides, or a kind of device that it does not allow. */
bool service_sandbox_bars(const char *port);
