/* Cluster files, which `affectlab cluster` writes and stations read. See docs/clusters.md. */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "model/estimate/clusters.h"

#define CLUSTER_FILE_MOST_BYTES (64 << 20)

json_t *clusters_to_json(const struct clusters *clusters);
/* NULL on failure. Keys that it does not know, such as `players`, are ignored. */
struct clusters *clusters_from_json(const json_t *file, struct problem *problem);
struct clusters *clusters_load(const char *path, struct problem *problem);
