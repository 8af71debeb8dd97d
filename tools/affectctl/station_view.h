/* A station's status, as `status`, `watch` and `study` print it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void show_station(const char *name, const json_t *station);
/* On one line. */
void show_station_briefly(const char *name, const json_t *station);
/* Prints nothing for a station without a study. */
void show_study(const json_t *study);
void show_alarms(const json_t *owner);

/* A signal that is only settling, or that the sensor lacks, is not poor. */
bool signal_is_poor(const char *state);
/* What is wrong with a station's signals, or NULL. */
const char *signal_trouble(const json_t *station);
/* Takes whatever could show the arm out of a blinded station's status. */
void hide_arm(json_t *station);
/* Such as "paused by a game that has gone", for one of a station's `holders`. Free it. */
char *holder_text(const json_t *holder);
