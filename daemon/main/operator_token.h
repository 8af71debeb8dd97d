/* The secret in the link to the operator's pages. */
#pragma once

/* Read from `path`, so that an open console survives a restart; made if missing. Free it. */
char *operator_token(const char *path);
