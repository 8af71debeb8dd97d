/* Participants' codes as people type and paste them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "model/base/problem.h"

#define PARTICIPANT_MOST_BYTES 128
#define PARTICIPANT_SIZE (PARTICIPANT_MOST_BYTES + 1)

/* Copies `text` without the spaces around it, invisible ones included. Refuses what is then empty,
 * too long or not UTF-8. */
int participant_read(const char *text, char code[PARTICIPANT_SIZE], struct problem *problem);
/* Whether they differ in nothing but letter case and the spaces around them. */
bool participants_alike(const char *one, const char *other);
/* The question to put when `code` is alike to the code of an earlier session without being the
 * same; else NULL. */
json_t *participant_question(const char *code, const char *known, long session);
