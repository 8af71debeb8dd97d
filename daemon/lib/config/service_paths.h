/* Where the system's service keeps things: the defaults of its config, and of no other. */
#pragma once

#include <stdbool.h>

#include "daemon/lib/os/build_facts.h"

#define CONFIG_DEFAULT_PATH CONFIG_DIR "/affectd.conf"
#define SERVICE_DATABASE "/var/lib/affectd/sessions.db"
#define SERVICE_MODELS "/var/lib/affectd/models"
#define SERVICE_SOCKETS "/run/affectd"

bool is_service_config(const char *path);
