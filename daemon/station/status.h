/* A station's status, as in docs/protocol.md. */
#pragma once

#include "daemon/station/station.h"

json_t *station_describe(struct station *station);
