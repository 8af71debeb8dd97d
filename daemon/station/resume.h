/* A station's earlier sessions: carrying one on after a crash or a restart, and finding the one
 * that a late request belongs to. */
#pragma once

#include "daemon/station/station.h"

/* Carries on the station's last session, if it was cut short only just now. A station that the
 * operator stopped stays stopped. */
void station_resume(struct station *station);
/* The ended session that a moment belongs to; its number is 0 if there is none. */
struct earlier_session station_earlier_session(struct station *station, double clock);
