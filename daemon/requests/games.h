/* The games that talk to a station, and who keeps its controls from adapting.
 *
 * A game names each run of itself with a request's `client`, and asks the time every second. A
 * sender with no name is a script, whose settings last until they are undone. */
#pragma once

#include "daemon/requests/request.h"

enum setting_kind {
    SETTING_FIXED,
    SETTING_HOLD,
    SETTING_GOAL,
    SETTING_KIND_COUNT,
};

/* For each request that has a `client`. */
void games_hear(struct station *station, const char *client);
/* For a request that only the game being played sends. While another game is alive and has a trial
 * open, this fails the request and returns true. */
bool games_refuse_second(struct request *request);

/* Before a trial starts: ends what earlier games have left behind. */
void games_take_over(struct request *request);
/* After it has started. */
void games_own_trial(struct request *request);
/* The game that started the open trial; NULL if there is none, or it gave no name. */
const char *games_trial_owner(const struct station *station);

/* When a request alters the controls or ends the open trial. A game that has just arrived may do
 * so, since it may be the last one started again; but another game's trial is then spoiled. */
void games_note_interference(struct request *request);
/* After a request has fixed or held the controls, or with `set` false has undone that. */
void games_note_setting(struct request *request, enum setting_kind kind, bool set);
/* After a request has replaced the goal `before`. */
void games_note_goal(struct request *request, const char *before);
