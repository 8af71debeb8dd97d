#include "daemon/station/resume.h"

#include <math.h>
#include <string.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/recovery.h"
#include "daemon/lib/store/row.h"

static void restore_trials(struct session *session, sqlite3 *database, long previous)
{
    json_t *rows = recovery_trials(database, previous), *row;
    size_t index;
    json_array_foreach (rows, index, row) {
        struct trial trial = {row_integer(row, "session"), row_integer(row, "trial"),
                              (char *)row_text(row, "name"), row_number(row, "start_time")};
        session_inherit_trial(session, &trial, row_text(row, "reason"));
    }
    json_decref(rows);
    session->first = recovery_first_session(database, previous);
}

static void restore_steering(struct station *station, sqlite3 *database, long previous)
{
    json_t *rows = recovery_changes(database, previous), *row;
    size_t index;
    json_array_foreach (rows, index, row) {
        const char *kind = row_text(row, "kind");
        json_t *value = json_loads(row_text(row, "value"), JSON_DECODE_ANY, NULL);
        struct problem problem;
        if (station_change(station, kind, value, "resume", &problem) < 0)
            log_warning("%s: the %s was not carried over: %s", station->name, kind, problem.text);
        else if (strcmp(kind, "ranges") == 0 || strcmp(kind, "controls") == 0)
            station_setup_keep(&station->setup, station->session.engine,
                               strcmp(kind, "controls") == 0);
    }
    json_decref(rows);
}

void station_resume(struct station *station)
{
    sqlite3 *database = storage_reader(station->shared->storage);
    station->stopped = recovery_is_stopped(database, station->name);
    if (station->stopped && station->record_when_needed) {
        station->record_when_needed = false;
        log_warning("%s: not recording: it was stopped, and stays so until a session is started",
                    station->name);
    }
    json_t *row = recovery_unfinished(database, station->name,
                                      source_settings_driver(station->config->source),
                                      station->shared->boot_id);
    long previous = row_integer(row, "session");
    /* The daemon's clock stops while the machine sleeps, and the wall clock can be set back. */
    double age = fmax(row_number(row, "age"), monotonic_now() - row_number(row, "clock_origin"));
    double pause = fmax(age - row_number(row, "duration"), 0);
    if (previous && pause < station->shared->config->resume_within_s) {
        restore_trials(&station->session, database, previous);
        station_begin_session(station, previous, row_text(row, "participant"),
                              row_text(row, "notes"));
        restore_steering(station, database, previous);
        station->session.contact.time = -recovery_without_contact_s(database, previous);
        ended_sessions_carry_on(&station->ended, previous, station->begun_clock);
        log_warning("%s: session %ld was cut short %.1f s ago, and session %ld carries it on",
                    station->name, previous, pause, station->session.number);
    } else if (previous) {
        log_warning("%s: session %ld was cut short too long ago to carry on", station->name,
                    previous);
    }
    json_decref(row);
}
