/* Looking up the names that users type. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/problem.h"

#define NAME_SIZE 33

/* True for [a-z0-9_-]{1,32}, the form of station, state and question names. */
bool name_is_plain(const char *name);
/* The index of `name`, in any letter case, or -1. */
int name_find(const char *name, const char *const *names, size_t count);
/* The entry fewest edits away; NULL when none is near enough to have been meant. */
const char *name_nearest(const char *name, const char *const *names, size_t count);
/* As name_find; a miss says "unknown WHAT 'name'; did you mean 'nearest'?". With nothing near
 * it lists the names, if they are few. */
int name_choose(const char *what, const char *name, const char *const *names, size_t count,
                struct problem *problem);
