/* The listening socket. libwebsockets could open it, but would not say why it cannot. */
#pragma once

#include "model/base/problem.h"

/* A non-blocking descriptor, or -1. */
int listener_open(const char *address, struct problem *problem);
