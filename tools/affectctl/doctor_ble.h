/* What `doctor` says of a Bluetooth heart-rate sensor. */
#pragma once

#include "daemon/lib/ports/source_settings.h"
#include "tools/affectctl/findings.h"

/* `source` is as in a station's status, and `reason` is NULL unless it is offline. */
void examine_ble_status(struct findings *findings, const json_t *source, const char *reason);
/* Connects to the sensor and listens for some seconds. */
void examine_ble(struct findings *findings, const struct source_settings *settings);
