/* The options that name a database and some of its sessions. */
#pragma once

#include <stdbool.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/claim.h"
#include "tools/command/command.h"

struct selection {
    char *database, *participant;
    long long session; /* SELECTION_ALL unless given */
    int blind;
};

#define SELECTION_ALL (-1)

/* Filled in by the entries below. */
extern struct selection selection;

#define DATABASE_OPTION(help)                                                                      \
    {                                                                                              \
        "database", 'd', POPT_ARG_STRING, &selection.database, 0, help, "FILE"                     \
    }
#define SESSION_OPTION(help)                                                                       \
    {                                                                                              \
        "session", 0, POPT_ARG_LONGLONG, &selection.session, 0, help, "N"                          \
    }
#define PARTICIPANT_OPTION(help)                                                                   \
    {                                                                                              \
        "participant", 'p', POPT_ARG_STRING, &selection.participant, 0, help, "CODE"               \
    }
#define BLIND_OPTION                                                                               \
    {                                                                                              \
        "blind", 0, POPT_ARG_NONE, &selection.blind, 0,                                            \
            "leave out what would show a blinded study's arms", NULL                               \
    }

/* For `if (!selection.database) return selection_misuse();`. */
int selection_misuse(void);
/* The chosen rows of `sessions`, each with `label`: its archive_label, and `labelled`. Fails if a
 * session or participant was named and there is none. With --blind, if one is from a blinded study,
 * the first has `blinded` and the connection is blinded: see blinding_apply. */
json_t *selection_sessions(sqlite3 *database, struct problem *problem);

/* claim_open of the database, which also prints its notice. */
int selection_claim(struct claim *claim, enum database_mode mode, struct problem *problem);

/* Prints each string as a warning. */
void print_warnings(const json_t *warnings);
