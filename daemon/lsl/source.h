/* An LSL stream as a sensor. */
#pragma once

#include "daemon/sources/source_kind.h"

extern const struct source_kind lsl_kind;
