/* Checks each request, and finds its handler. */
#pragma once

#include "daemon/station/lab.h"

struct dispatcher;

struct dispatcher *dispatcher_create(struct lab *lab);
/* After storage_finish. Frees itself as the loop runs on. */
void dispatcher_destroy(struct dispatcher *dispatcher);
void dispatcher_take(struct dispatcher *dispatcher, struct caller caller, const char *text,
                     size_t size);
