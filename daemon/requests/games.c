#include "daemon/requests/games.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/holders.h"
#include "daemon/lib/store/row.h"
#include "daemon/station/service.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define GAMES_KEPT 16
#define GONE_AFTER_S 3.0

typedef char client_name[REQUEST_NAME_MOST_BYTES + 1];

struct game {
    client_name client; /* empty while the entry is free */
    double first_clock, heard_clock;
    double began_clock; /* when it arrived, or last started a trial */
    bool plays;         /* it has sent more than a sensor or a logger would */
};

enum sender {
    SENDER_NONE,
    SENDER_GAME,
    SENDER_SCRIPT,
    SENDER_OPERATOR,
};

static const char *const sender_names[] = {"", "game", "script", "operator"};
static const char *const setting_names[SETTING_KIND_COUNT] = {"fixed", "hold", "goal"};

struct holder {
    enum sender by;
    client_name client;
};

struct games {
    struct station *station;
    struct game recent[GAMES_KEPT];
    struct holder holders[SETTING_KIND_COUNT];
    char goal_before[GOAL_TEXT_SIZE]; /* the operator's or the config's */
    char goal_set[GOAL_TEXT_SIZE];
    client_name trial_client;
    long trial; /* that this client started */
};

extern const struct service games_service;

static struct games *games_of(const struct station *station)
{
    size_t index = 0;
    while (station->shared->services[index] != &games_service)
        index++;
    return station->service_state[index];
}

static struct game *find(struct games *games, const char *client)
{
    for (size_t i = 0; client && *client && i < GAMES_KEPT; i++)
        if (strcmp(games->recent[i].client, client) == 0)
            return &games->recent[i];
    return NULL;
}

static bool is_alive(const struct game *game)
{
    return game && *game->client && monotonic_now() - game->heard_clock < GONE_AFTER_S;
}

/* A game that is started again at once finds its last run not yet silent for long. Only a word
 * from that run since then shows that there are two. */
static bool runs_beside(const struct game *other, const struct game *game)
{
    return other != game && is_alive(other) && other->heard_clock > game->first_clock;
}

/* Holders. */

/* A trial's end, a study or a reload may have undone a setting meanwhile. */
static bool is_in_force(const struct games *games, enum setting_kind kind)
{
    const struct session *session = &games->station->session;
    if (games->holders[kind].by == SENDER_NONE)
        return false;
    if (kind != SETTING_GOAL)
        return kind == SETTING_FIXED || session->held;
    char goal[GOAL_TEXT_SIZE];
    goals_format(&engine_setup(session->engine)->goals, goal);
    return strcmp(goal, games->goal_set) == 0;
}

static const char *setting_name(const struct games *games, enum setting_kind kind)
{
    return kind == SETTING_HOLD && games->station->session.paused ? "pause" : setting_names[kind];
}

static json_t *describe_holders(struct games *games)
{
    json_t *holders = json_array();
    for (int kind = 0; kind < SETTING_KIND_COUNT; kind++) {
        const struct holder *holder = &games->holders[kind];
        bool named = holder->by == SENDER_GAME;
        if (is_in_force(games, kind))
            json_array_append_new(holders,
                                  json_pack("{ss ss ss? sb}", "what", setting_name(games, kind),
                                            "by", sender_names[holder->by], "client",
                                            named ? holder->client : NULL, "gone",
                                            named && !is_alive(find(games, holder->client))));
    }
    return holders;
}

static void store_holders(struct games *games)
{
    const struct session *session = &games->station->session;
    json_t *holders = describe_holders(games);
    if (session->number)
        holders_replace(session->rows.batch, session->number, holders);
    json_decref(holders);
}

void games_note_setting(struct request *request, enum setting_kind kind, bool set)
{
    struct games *games = games_of(request_station(request));
    struct holder *holder = &games->holders[kind];
    const char *client = request_client(request);
    games_note_interference(request);
    holder->by = !set                             ? SENDER_NONE
                 : request_from_operator(request) ? SENDER_OPERATOR
                 : client                         ? SENDER_GAME
                                                  : SENDER_SCRIPT;
    snprintf(holder->client, sizeof holder->client, "%s", client ? client : "");
    store_holders(games);
}

void games_note_goal(struct request *request, const char *before)
{
    struct games *games = games_of(request_station(request));
    if (games->holders[SETTING_GOAL].by == SENDER_NONE || strcmp(before, games->goal_set) != 0)
        snprintf(games->goal_before, GOAL_TEXT_SIZE, "%s", before);
    goals_format(&engine_setup(games->station->session.engine)->goals, games->goal_set);
    games_note_setting(request, SETTING_GOAL, !request_from_operator(request));
}

/* `reason` is a literal. The open trial is no longer what its game meant it to be. */
static void release(struct games *games, enum setting_kind kind, const char *origin,
                    const char *reason)
{
    struct station *station = games->station;
    struct session *session = &station->session;
    struct problem problem;
    if (kind == SETTING_HOLD && session->paused) {
        session_resume(session, station_now(station));
    } else {
        json_t *value = kind == SETTING_FIXED  ? json_null()
                        : kind == SETTING_HOLD ? json_false()
                                               : json_string(games->goal_before);
        if (station_change(station, setting_names[kind], value, origin, &problem) < 0)
            log_warning("%s: the goal stays: %s", station->name, problem.text);
        session_spoil_trial(session, reason);
    }
    games->holders[kind].by = SENDER_NONE;
    store_holders(games);
}

static bool has_successor(struct games *games, const struct game *game)
{
    if (is_alive(game))
        return false;
    for (size_t i = 0; i < GAMES_KEPT; i++)
        if (*games->recent[i].client && (!game || games->recent[i].began_clock > game->heard_clock))
            return true;
    return false;
}

/* `starter` is a game that is about to start a trial; or NULL. */
static void release_abandoned(struct games *games, const struct game *starter)
{
    for (int kind = 0; kind < SETTING_KIND_COUNT; kind++) {
        if (games->holders[kind].by != SENDER_GAME)
            continue;
        const struct game *game = find(games, games->holders[kind].client);
        bool abandoned =
            starter ? game != starter && !runs_beside(game, starter) : has_successor(games, game);
        if (abandoned && is_in_force(games, kind))
            release(games, kind, "daemon", "what its game had set was ended by another game");
    }
}

static void handle_release(struct request *request)
{
    struct games *games = request_service(request);
    json_t *released = json_array();
    for (int kind = 0; kind < SETTING_KIND_COUNT; kind++) {
        if (!is_in_force(games, kind))
            continue;
        json_array_append_new(released, json_string(setting_name(games, kind)));
        release(games, kind, "operator", "the operator released the controls");
    }
    request_succeed(request, json_pack("{so}", "released", released));
}

/* Games. */

static void watch_for_two(struct games *games)
{
    bool two = false;
    for (const struct game *one = games->recent; one < games->recent + GAMES_KEPT; one++)
        for (const struct game *other = games->recent; one->plays && other < one; other++)
            two |= other->plays && runs_beside(one, other) && runs_beside(other, one);
    station_alarm(games->station, "games",
                  two ? "two games are playing at this station; close one" : NULL);
}

static struct game *add(struct games *games, const char *client, double began_clock)
{
    struct game *oldest = games->recent;
    for (struct game *game = games->recent; game < games->recent + GAMES_KEPT; game++)
        if (game->heard_clock < oldest->heard_clock)
            oldest = game;
    *oldest = (struct game){"", began_clock, monotonic_now(), began_clock};
    snprintf(oldest->client, sizeof oldest->client, "%s", client);
    return oldest;
}

void games_hear(struct station *station, const char *client)
{
    struct games *games = games_of(station);
    struct game *game = find(games, client);
    if (game) {
        game->heard_clock = monotonic_now();
    } else {
        add(games, client, monotonic_now());
        release_abandoned(games, NULL);
    }
}

const char *games_trial_owner(const struct station *station)
{
    const struct games *games = games_of(station);
    const struct trial *trial = session_trial(&station->session);
    bool owned = trial && trial->open && trial->number == games->trial && *games->trial_client;
    return owned ? games->trial_client : NULL;
}

bool games_refuse_second(struct request *request)
{
    struct games *games = games_of(request_station(request));
    struct game *game = find(games, request_client(request));
    if (!game)
        return false;
    game->plays = true;
    watch_for_two(games);
    const struct game *owner = find(games, games_trial_owner(games->station));
    if (!runs_beside(owner, game))
        return false;
    /* It may have died just now. A resend keeps its `at`, so that is known within seconds. */
    if (field_find(request_body(request), "at") && owner->heard_clock < request_clock(request))
        request_fail(request, "busy", "another game may still be playing here; send it again");
    else
        request_fail(request, "conflict", "another game has a trial open at this station");
    return true;
}

void games_note_interference(struct request *request)
{
    struct station *station = request_station(request);
    const char *owner = games_trial_owner(station), *client = request_client(request);
    if (owner && client && strcmp(owner, client) != 0)
        session_spoil_trial(&station->session, "another game interfered with it");
}

void games_take_over(struct request *request)
{
    struct games *games = games_of(request_station(request));
    struct game *game = find(games, request_client(request));
    if (!game)
        return;
    game->began_clock = monotonic_now();
    release_abandoned(games, game);
}

void games_own_trial(struct request *request)
{
    struct games *games = games_of(request_station(request));
    const char *client = request_client(request);
    snprintf(games->trial_client, sizeof games->trial_client, "%s", client ? client : "");
    games->trial = session_trial(&games->station->session)->number;
}

/* The service. */

/* A game gets the usual time to be heard again, and succeeds nobody by coming back. */
static void restore_holder(struct games *games, const json_t *row)
{
    struct session *session = &games->station->session;
    const char *what = row_text(row, "what"), *client = row_text(row, "client");
    bool pause = strcmp(what, "pause") == 0;
    int kind = pause ? SETTING_HOLD : name_find(what, setting_names, SETTING_KIND_COUNT);
    int by = name_find(row_text(row, "by"), sender_names, COUNT_OF(sender_names));
    if (kind < 0 || by < 0)
        return;
    games->holders[kind].by = (enum sender)by;
    snprintf(games->holders[kind].client, sizeof(client_name), "%s", client ? client : "");
    if (client && !find(games, client))
        add(games, client, -INFINITY);
    session->paused |= pause && session->held;
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    (void)settings;
    struct games *games = allocate(1, sizeof *games);
    games->station = station;
    if (!station->session.previous)
        return games;
    const char *goal = row_text(station->config->setup, "goal");
    snprintf(games->goal_before, GOAL_TEXT_SIZE, "%s", goal ? goal : "none");
    goals_format(&engine_setup(station->session.engine)->goals, games->goal_set);
    struct problem unused;
    json_t *rows = holders_read(database, station->session.previous, &unused), *row;
    size_t index;
    json_array_foreach (rows, index, row)
        restore_holder(games, row);
    json_decref(rows);
    store_holders(games);
    return games;
}

static void on_session(void *state)
{
    struct games *games = state;
    memset(games->holders, 0, sizeof games->holders);
    games->trial = 0;
}

static void tick(void *state)
{
    release_abandoned(state, NULL);
    watch_for_two(state);
}

static void describe(void *state, json_t *status)
{
    json_object_set_new(status, "holders", describe_holders(state));
}

static const struct operation operations[] = {
    {"release", OPERATION_OPERATOR | OPERATION_STATION | OPERATION_DURABLE | OPERATION_STEERS,
     handle_release, ""},
    {NULL},
};

const struct service games_service = {
    .create = create,
    .destroy = free,
    .session = on_session,
    .tick = tick,
    .describe = describe,
    .operations = operations,
};
