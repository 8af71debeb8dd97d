/* A station's sessions of this boot that have ended, which a late request may still belong to. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

struct earlier_session {
    long number;         /* 0 for none */
    double origin_clock; /* at its time 0 */
    double begun_clock, ended_clock;
};

struct ended_sessions {
    struct earlier_session *items; /* oldest first */
    size_t count, capacity;
    long last; /* the number of the last one that this run ended or carried on; or 0 */
};

void ended_sessions_load(struct ended_sessions *ended, sqlite3 *database, const char *station,
                         const char *boot_id);
void ended_sessions_add(struct ended_sessions *ended, struct earlier_session session);
/* It lasted until `clock`, when another took over from it. */
void ended_sessions_carry_on(struct ended_sessions *ended, long number, double clock);
/* The one that `clock` lies in. From `present_clock`, when the present session began, only the last
 * can claim a moment. */
struct earlier_session ended_sessions_find(const struct ended_sessions *ended, double clock,
                                           double present_clock);
bool ended_sessions_began_after(const struct ended_sessions *ended, double clock);
void ended_sessions_release(struct ended_sessions *ended);
