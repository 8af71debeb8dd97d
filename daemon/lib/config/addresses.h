/* The five endpoints' addresses, checked for everything that would make nanomsg abort. */
#pragma once

#include "daemon/lib/config/config.h"

/* Fills in each address, or NULL where it is off. Default sockets go in `socket_folder`. */
int addresses_read(struct section *section, const char *socket_folder,
                   char *addresses[ENDPOINT_COUNT], struct problem *problem);

/* Whether another machine could reach it. False for NULL. */
bool address_is_public(const char *address);
/* The file behind an ipc address; else NULL. */
const char *address_socket_path(const char *address);
