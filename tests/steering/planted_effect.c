/* Closes the loop on real heart rates: each recording is played with `learn = yes` and one control,
 * `fog`, whose planted effect is added to the heart rate. Prints what each session learned.
 *
 *     planted_effect DATABASE BPM LAG_S SEED RECORDING...
 */
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/config/steering.h"
#include "daemon/lib/session/session.h"
#include "daemon/lib/store/database.h"
#include "proto/change/change.h"
#include "tools/affectlab/input/input.h"

#define PLAYED_S 900

static struct problem problem;

static void check(bool failed)
{
    if (failed) {
        fprintf(stderr, "%s\n", problem.text);
        exit(EXIT_FAILURE);
    }
}

static void play(struct session *session, const char *path, double bpm, double lag_s)
{
    struct input_file *input = input_read(path, &problem);
    check(!input);
    double shown = 0, last_time = 0;
    struct sample read;
    while (input_next(input, &read, &problem) > 0 && read.time <= PLAYED_S) {
        double fog = engine_latest(session->engine)->camera.unit[0] - 0.5;
        shown += (fog - shown) * (1 - exp(-(read.time - last_time) / lag_s));
        last_time = read.time;
        struct sample sample = sample_empty(read.time);
        sample.value[CHANNEL_HR] = read.value[CHANNEL_HR] + bpm * shown;
        check(session_push(session, &sample, NAN, NULL, &problem) < 0);
    }
    input_close(input);
}

int main(int count, char **arguments)
{
    if (count < 6)
        return 2;
    json_t *setup = steering_read(NULL, &problem);
    json_object_set_new(setup, "controls", steering_controls("fog", &problem));
    json_object_set_new(json_object_get(setup, "tuning"), "learn", json_true());
    sqlite3 *database = database_open(arguments[1], DATABASE_CREATE, &problem);
    check(!database || database_begin(database, &problem));
    for (int i = 5; i < count; i++) {
        struct session_facts facts = {
            .station = "planted", .driver = "replay", .clock_origin = NAN};
        json_t *seed = json_integer(strtol(arguments[4], NULL, 10) * count + i);
        struct session session;
        session_init(&session, NULL);
        check(session_begin_in(&session, database, &facts, &problem) ||
              session_change(&session, 0, "seed", seed, "config", &problem) ||
              session_change(&session, 0, "setup", json_incref(setup), "config", &problem));
        play(&session, arguments[i], strtod(arguments[2], NULL), strtod(arguments[3], NULL));
        json_t *learned = learned_to_json(engine_latest(session.engine)->prober);
        json_dumpf(json_object_get(learned, "fog"), stdout, 0);
        putchar('\n');
        json_decref(learned);
        session_end(&session, session.last_time, "closed", NULL);
        check(session_flush(&session, &problem));
        session_release(&session);
    }
    check(database_commit(database, &problem));
    sqlite3_close(database);
    json_decref(setup);
}
