/* The gateway's four nanomsg sockets. */
#pragma once

#include <stdint.h>
#include <uv.h>

#include "daemon/lib/config/config.h"

struct sockets;

/* `client` names the connection and the request, and comes back in sockets_reply. */
typedef void sockets_listener(void *context, enum endpoint endpoint, uint64_t client,
                              const char *text, size_t size);

/* A NULL address is left closed. The others must outlive the sockets. */
struct sockets *sockets_open(uv_loop_t *loop, const char *const addresses[ENDPOINT_COUNT],
                             sockets_listener *listener, void *context, struct problem *problem);
/* Frees itself as the loop runs on. */
void sockets_close(struct sockets *sockets);

/* Neither blocks: a client that does not read loses its own messages. */
void sockets_publish(struct sockets *sockets, enum endpoint endpoint, const char *text,
                     size_t size);
void sockets_reply(struct sockets *sockets, enum endpoint endpoint, uint64_t client,
                   const char *text, size_t size);

/* While this is on, camera messages are kept back, to leave in as few packets as they can. */
void sockets_gather(struct sockets *sockets, bool on);

bool sockets_have_clients(const struct sockets *sockets, enum endpoint endpoint);
/* The same for every request of one connection. */
uint32_t sockets_connection(uint64_t client);
