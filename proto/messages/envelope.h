/* What every request and reply has, whatever its `op`. See docs/protocol.md. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "model/base/problem.h"

#define PROTOCOL_VERSION 1
#define REQUEST_MOST_BYTES 65536
#define REQUEST_DEPTH_MOST 16
#define REQUEST_NAME_MOST_BYTES 128
#define REQUEST_NOTE_MOST_BYTES 4096
#define REQUEST_DATA_MOST_BYTES 16384

/* The keys that any request may have. */
#define ENVELOPE_KEY_COUNT 7
extern const char *const envelope_keys[ENVELOPE_KEY_COUNT];

/* Texts are borrowed from `body`, and NULL when absent. */
struct envelope {
    json_t *body;
    char id[REQUEST_NAME_MOST_BYTES + 1]; /* a number is written out; empty when absent */
    const char *op, *station, *token;
    const char *client; /* names one run of a game */
    double at;          /* or NaN */
};

int envelope_check_size(size_t size, struct problem *problem);
/* Release `body` even after a failure, when it still gives the refusal its id. */
int envelope_read(const char *text, size_t size, struct envelope *envelope,
                  struct problem *problem);
/* The optional `data` of an event or trial, borrowed. Leaves `*data` alone when there is none. */
int envelope_data(const json_t *body, const json_t **data, struct problem *problem);
/* Takes as long wherever the two differ. Nothing matches a NULL or empty token. */
bool tokens_match(const char *given, const char *token);
/* A copy of the body with only the operation's own fields. */
json_t *envelope_fields(const json_t *body);

/* The reply's text, to be freed. `request` and `fields` may be NULL. */
char *envelope_success(const json_t *request, json_t *fields);
char *envelope_failure(const json_t *request, const char *code, const char *message);
