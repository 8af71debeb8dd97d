/* A station's sensors: its own `driver`, or the [sensor NAME] sections that `sensors` lists. */
#pragma once

#include "daemon/lib/ini/section.h"

struct source_settings;

/* Reads the last keys of a station's section, and refuses any that is left. */
struct source_settings *station_sensors_read(const struct sections *sections,
                                             struct section *station, struct problem *problem);
/* Fails if one of a station's sensors is a device that the station `owner` has among `others`. */
int station_sensors_refuse_shared(const struct sections *sections, const struct section *station,
                                  const struct source_settings *sensors,
                                  const struct source_settings *others, const char *owner,
                                  struct problem *problem);
/* After all stations: checks a [sensor NAME] section, even if none of them lists it. */
int sensor_section_check(const struct sections *sections, struct section *section,
                         struct problem *problem);
/* The NAME of a [KIND NAME] section; NULL for a section of another kind. */
const char *section_name_as(const struct section *section, const char *kind);
