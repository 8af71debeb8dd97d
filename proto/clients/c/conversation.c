/* The request thread: keeps the clock offset, and sends each request until it is answered. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define HEARTBEAT_S 1.0
#define RESEND_S 0.1
#define FIRST_CLOCK_READINGS 5
#define CLOCK_DRIFT 1e-4
/* A daemon that has just started has no session until its sensor's first sample. */
#define SESSION_GRACE_S 5.0

static bool has_text(const json_t *object, const char *path, const char *text)
{
    const char *found = affect_text(as_message(object), path);
    return found && strcmp(found, text) == 0;
}

static int fail_as_refused(struct link *link, const json_t *reply)
{
    const char *message = affect_text(as_message(reply), "error.message");
    return wire_fail(&link->wire, EPROTO, "%s", message ? message : "the reply is not affectd's");
}

/* Takes `body` over. NULL when the connection has failed. */
static json_t *exchange(struct link *link, json_t *body)
{
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    if (!text) {
        wire_fail(&link->wire, EINVAL, "the station and the token must be UTF-8");
        return NULL;
    }
    const char *payload;
    size_t size;
    int status =
        wire_exchange(&link->wire, ++link->client->conversation.tag, text, &payload, &size);
    free(text);
    if (status < 0)
        return NULL;
    json_t *reply = json_loadb(payload, size, 0, NULL);
    if (json_is_true(json_object_get(reply, "ok")) || affect_text(as_message(reply), "error.code"))
        return reply;
    json_decref(reply);
    fail_as_refused(link, NULL);
    return NULL;
}

static int read_clock(struct link *link)
{
    struct conversation *talk = &link->client->conversation;
    json_t *body = request_body(link->client, "clock", NULL);
    double sent = wire_now();
    json_t *reply = exchange(link, body);
    if (!reply)
        return -1;
    double now = talk->heartbeat_time = wire_now(), error = (now - sent) / 2;
    double clock = affect_number(as_message(reply), "clock");
    int status = isnan(clock) ? fail_as_refused(link, reply) : 0;
    json_decref(reply);
    if (status == 0 && error <= talk->offset_error + (now - talk->offset_time) * CLOCK_DRIFT) {
        talk->offset = clock - (now - error);
        talk->offset_error = error;
        talk->offset_time = now;
    }
    return status;
}

/* Notes each control's home, and what to send on the next connection. */
static void adopt_ranges(struct affect *client, const json_t *body, const json_t *reply)
{
    struct conversation *talk = &client->conversation;
    bool declares = json_object_get(body, "controls") && json_object_get(reply, "controls");
    json_t *ranges = json_object_get(reply, declares || talk->declared ? "controls" : "ranges");
    json_t *range;
    if (declares) {
        talk->declared = true;
        json_object_clear(talk->ranges);
        body = ranges;
    }
    const char *name;
    json_object_foreach (ranges, name, range) {
        camera_set_home(client, name, affect_number(as_message(range), "home"));
        if (json_object_get(body, name))
            json_object_set_new(talk->ranges, name, json_deep_copy(range));
    }
}

static int introduce(struct link *link)
{
    struct affect *client = link->client;
    client->conversation.offset_error = INFINITY;
    for (int i = 0; i < FIRST_CLOCK_READINGS; i++)
        if (read_clock(link) < 0)
            return -1;
    json_t *ranges = client->conversation.ranges;
    json_t *reply =
        exchange(link, client->conversation.declared
                           ? request_body(client, "controls", json_pack("{sO}", "controls", ranges))
                           : request_body(client, "ranges", json_incref(ranges)));
    if (!reply)
        return -1;
    bool unusable =
        has_text(reply, "error.code", "unknown_station") || has_text(reply, "error.code", "busy");
    int status = unusable ? fail_as_refused(link, reply) : 0;
    adopt_ranges(client, NULL, reply);
    json_decref(reply);
    return status;
}

static int deliver(struct link *link, struct request *request, bool patient)
{
    struct affect *client = link->client;
    json_t *body = json_pack("{sf}", "at", request->called + client->conversation.offset);
    json_object_update(body, request->body);
    json_t *reply = exchange(link, body);
    if (!reply)
        return -1;
    if (has_text(reply, "error.code", "busy") ||
        (patient && has_text(reply, "error.code", "not_recording"))) {
        json_decref(reply);
        client_sleep(client, RESEND_S);
        return 0;
    }
    if (has_text(request->body, "op", "ranges") || has_text(request->body, "op", "controls"))
        adopt_ranges(client, request->body, reply);
    request->reply = reply;
    queue_finish_first(client);
    return 0;
}

/* NULL when a heartbeat is due first, or on closing. */
static struct request *next_request(struct affect *client)
{
    double due = client->conversation.heartbeat_time + HEARTBEAT_S;
    pthread_mutex_lock(&client->lock);
    while (!client->waiting.first && !client->closing && client_wait(client, due))
        continue;
    struct request *request = wire_now() < due ? client->waiting.first : NULL;
    pthread_mutex_unlock(&client->lock);
    return request;
}

/* Closing fails the next exchange, which ends the loop. */
void conversation_serve(struct link *link)
{
    if (introduce(link) < 0)
        return;
    link_set_connected(link);
    double patient_until = wire_now() + SESSION_GRACE_S;
    for (int status = 0; status == 0;) {
        struct request *request = next_request(link->client);
        status = request ? deliver(link, request, wire_now() < patient_until) : read_clock(link);
    }
}
