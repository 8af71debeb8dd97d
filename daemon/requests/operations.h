/* The operations that belong to no service. */
#pragma once

#include "daemon/requests/request.h"

/* Each table ends with a NULL name. */
extern const struct operation steering_operations[], record_operations[], operator_operations[],
    sensor_operations[];

/* Answers a request that waited while its player's session ended, keeping it there as an event. */
bool request_filed_as_late(struct request *request, const char *op);
