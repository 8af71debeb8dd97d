/* Requests on their way to the daemon, and replies on their way to the game. */
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define QUEUE_MOST 10000
#define REQUEST_MOST_BYTES 60000

static void list_append(struct request_list *list, struct request *request)
{
    request->next = NULL;
    *(list->first ? &list->last->next : &list->first) = request;
    list->last = request;
    list->count++;
}

static void request_free(struct request *request)
{
    json_decref(request->body);
    json_decref(request->reply);
    free(request);
}

void request_list_free(struct request_list *list)
{
    for (struct request *request = list->first, *next; request; request = next) {
        next = request->next;
        request_free(request);
    }
    *list = (struct request_list){0};
}

json_t *request_body(struct affect *client, const char *op, json_t *fields)
{
    char id[2 * RUN_NAME_SIZE];
    snprintf(id, sizeof id, "%s-%llu", client->run, atomic_fetch_add(&client->last_id, 1));
    json_t *body =
        json_pack("{si ss ss ss ss ss*}", "v", 1, "id", id, "op", op, "station", client->station,
                  "client", client->run, "token", client->token[0] ? client->token : NULL);
    json_object_update_missing_new(body, fields);
    return body;
}

/* These leave half of the queue to requests that must not be lost. */
static bool is_expendable(const char *op)
{
    static const char *const ops[] = {"clock",      "stations", "shown",      "input",
                                      "study_step", "affect",   "membership", "predict"};
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        if (strcmp(op, ops[i]) == 0)
            return true;
    return false;
}

static struct request *request_new(struct affect *client, const char *op, json_t *fields,
                                   const char *fault)
{
    struct request *request = calloc(1, sizeof *request);
    json_t *body = request_body(client, op, fields);
    if (!request || !body) {
        free(request);
        json_decref(body);
        return NULL;
    }
    request->called = wire_now();
    request->body = body;
    /* The daemon would hang up on a larger one, which would then be resent for ever. */
    bool large = json_dumpb(body, NULL, 0, JSON_COMPACT) > REQUEST_MOST_BYTES;
    if (!fields || large)
        request->reply = json_pack("{sb s{ss ss?}}", "ok", false, "error", "code", "bad_request",
                                   "message", large ? "the request is over 60000 bytes" : fault);
    return request;
}

/* With the lock held. */
static void answer(struct affect *client, struct request *request)
{
    if (client->handler)
        list_append(&client->answered, request);
    else
        request_free(request);
}

affect_ticket queue_add(struct affect *client, const char *op, json_t *fields, const char *fault)
{
    struct request *request = request_new(client, op, fields, fault);
    if (!request)
        return 0;
    affect_ticket ticket = 0;
    size_t most = is_expendable(op) ? QUEUE_MOST / 2 : QUEUE_MOST;
    pthread_mutex_lock(&client->lock);
    if (client->waiting.count + client->answered.count >= most) {
        request_free(request);
    } else {
        ticket = request->ticket = ++client->last_ticket;
        if (request->reply)
            answer(client, request);
        else
            list_append(&client->waiting, request);
        pthread_cond_broadcast(&client->changed);
    }
    pthread_mutex_unlock(&client->lock);
    return ticket;
}

void queue_finish_first(struct affect *client)
{
    pthread_mutex_lock(&client->lock);
    struct request *request = client->waiting.first;
    client->waiting.first = request->next;
    client->waiting.count--;
    answer(client, request);
    pthread_cond_broadcast(&client->changed);
    pthread_mutex_unlock(&client->lock);
}

void queue_report_replies(struct affect *client)
{
    pthread_mutex_lock(&client->lock);
    struct request_list answered = client->answered;
    client->answered = (struct request_list){0};
    affect_reply_handler *handler = client->handler;
    void *context = client->handler_context;
    pthread_mutex_unlock(&client->lock);
    for (const struct request *each = answered.first; each && handler; each = each->next) {
        const struct affect_message *message = as_message(each->reply);
        const char *op = affect_text(as_message(each->body), "op");
        bool refused = affect_text(message, "error.code");
        bool ticketless = strcmp(op, "input") == 0 || strcmp(op, "samples") == 0;
        if (strcmp(op, "shown") != 0 && (refused || !ticketless))
            handler(context,
                    &(struct affect_reply){each->ticket, op, affect_text(message, "error.code"),
                                           affect_text(message, "error.message"), message});
    }
    request_list_free(&answered);
}

void affect_on_reply(struct affect *client, affect_reply_handler *handler, void *context)
{
    pthread_mutex_lock(&client->lock);
    client->handler = handler;
    client->handler_context = context;
    pthread_mutex_unlock(&client->lock);
}

size_t affect_queued(struct affect *client)
{
    pthread_mutex_lock(&client->lock);
    size_t count = client->waiting.count;
    pthread_mutex_unlock(&client->lock);
    return count;
}
