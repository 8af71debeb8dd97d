/* Users' text on its way to a terminal or a log. */
#pragma once

#include <stdbool.h>

/* Blanks control characters in place, so that a note or a name cannot drive the terminal or forge
 * a line. A byte outside any UTF-8 sequence becomes '?', since some terminals obey those too. */
char *make_printable(char *text);
bool is_printable(const char *text);
