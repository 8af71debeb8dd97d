/* The inside of a client: the game's thread, and one thread for each of two connections. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "affect.h"
#include "system.h"
#include "wire.h"

#define AXES 3
#define CONTROLS_MOST 64
#define CONTROL_NAME_SIZE 33
#define RUN_NAME_SIZE 33
#define VALUE_MOST 1e300 /* so that easing cannot overflow */
#define PROBLEM_SIZE 600

extern const char *const affect_axis_names[AXES];

struct control {
    char name[CONTROL_NAME_SIZE];
    double home;
};

struct link {
    struct affect *client;
    enum wire_kind kind;
    void (*serve)(struct link *link); /* returns, with the wire's cause set, to connect again */
    char port[12];
    struct wire wire;
    pthread_t thread;
    bool started;
    char problem[PROBLEM_SIZE]; /* under the lock; empty when connected */
};

struct request {
    struct request *next;
    affect_ticket ticket;
    double called;
    json_t *body;
    json_t *reply; /* set from the start on a request that is not fit to send */
};

struct request_list {
    struct request *first, *last;
    size_t count;
};

/* Only the request thread touches this. */
struct conversation {
    unsigned tag;
    double offset, offset_error, offset_time, heartbeat_time;
    json_t *ranges; /* those that the game set and the daemon accepted */
    bool declared;  /* they are all of its controls, and are sent as such */
};

/* Only the game's thread touches this. */
struct view {
    double value[CONTROLS_MOST];
    size_t count; /* of the controls that have a value */
    double live_s, shown_time;
    json_t *inputs;
    bool inputs_changed;
    double inputs_time;
    json_t *message;
    struct affect_camera camera;
    char problem[PROBLEM_SIZE];
};

struct affect {
    char *host, *station, *token;
    char run[RUN_NAME_SIZE]; /* names this run of the game, and starts each id */
    atomic_ullong last_id;
    int cancel; /* readable once closing */
    struct link camera_link, request_link;
    struct conversation conversation;
    struct view view;

    /* The lock guards the rest, and is never held over a wait for the network. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool closing;
    struct control controls[CONTROLS_MOST]; /* the camera's three first; only ever added to */
    size_t control_count;
    json_t *unseen; /* the newest camera message, until affect_update takes it */
    double heard;
    affect_ticket last_ticket;
    struct request_list waiting, answered;
    affect_reply_handler *handler;
    void *handler_context;
};

/* With the lock held, waits for `changed`. False once wire_now() has reached `deadline`. */
bool client_wait(struct affect *client, double deadline);
/* False if the client is closing. */
bool client_sleep(struct affect *client, double seconds);
/* False if its thread could not start. */
bool link_start(struct link *link, int port);
void link_set_connected(struct link *link);

void camera_serve(struct link *link);
/* Adds the control if it is new. Ignores a value that is not finite. */
void camera_set_home(struct affect *client, const char *name, double home);
void camera_advance(struct affect *client, double seconds);

void conversation_serve(struct link *link);

/* Sends the game's inputs if they are due; with `last`, whatever has not been sent. */
void inputs_send(struct affect *client, bool last);

/* Both take `fields` over. For the queue, NULL fields could not be made, for the reason `fault`. */
json_t *request_body(struct affect *client, const char *op, json_t *fields);
affect_ticket queue_add(struct affect *client, const char *op, json_t *fields, const char *fault);
/* Ends the first waiting request, which has its reply. */
void queue_finish_first(struct affect *client);
void queue_report_replies(struct affect *client);
void request_list_free(struct request_list *list);

static inline const struct affect_message *as_message(const json_t *object)
{
    return (const struct affect_message *)object;
}
