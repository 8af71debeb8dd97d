/* Finding the misspelt fields of a request. */
#pragma once

#include "daemon/requests/request.h"

/* A list of texts, each naming a field that the operation does not have and the nearest that it
 * does; NULL if there is none. `station` is the request's. */
json_t *unknown_fields(const json_t *body, const struct operation *operation,
                       const struct station *station);
