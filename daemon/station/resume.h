/* Carrying on after a crash or a restart. */
#pragma once

#include "daemon/station/station.h"

/* Carries on the station's last session, if it was cut short only just now. A station that the
 * operator stopped stays stopped. */
void station_resume(struct station *station);
