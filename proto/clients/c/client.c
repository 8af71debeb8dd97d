#include "client.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WAIT_MOST_S 86400

static bool name_run(char run[RUN_NAME_SIZE])
{
    unsigned char bytes[RUN_NAME_SIZE / 2];
    if (!system_random(bytes, sizeof bytes))
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(run + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

struct affect *affect_open_ports(const char *host, const char *station, const char *token,
                                 int camera_port, int game_port)
{
    struct affect *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    *client = (struct affect){
        .host = strdup(host ? host : "127.0.0.1"),
        .station = strdup(station ? station : "p1"),
        .token = strdup(token ? token : ""),
        .cancel = system_flag_open(),
        .camera_link = {client, WIRE_SUB, camera_serve},
        .request_link = {client, WIRE_REQ, conversation_serve},
        .conversation.ranges = json_object(),
        .view = {.shown_time = -INFINITY, .inputs = json_object(), .inputs_time = -INFINITY},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .controls = {{"distance", 4.25}, {"height", 10.5}, {"coherence", 0.18}},
        .control_count = AXES,
        .heard = -INFINITY,
    };
    if (client->host && client->station && client->token && client->cancel >= 0 &&
        client->conversation.ranges && client->view.inputs && name_run(client->run) &&
        link_start(&client->camera_link, camera_port) &&
        link_start(&client->request_link, game_port))
        return client;
    affect_close(client, 0);
    return NULL;
}

struct affect *affect_open(const char *host, const char *station, const char *token)
{
    return affect_open_ports(host, station, token, 7420, 7421);
}

static void stop_threads(struct affect *client, double seconds)
{
    double deadline = wire_now() + fmin(fmax(seconds, 0), WAIT_MOST_S);
    pthread_mutex_lock(&client->lock);
    while (client->waiting.count > 0 && client_wait(client, deadline))
        continue;
    client->closing = true;
    pthread_cond_broadcast(&client->changed);
    pthread_mutex_unlock(&client->lock);
    system_flag_raise(client->cancel);
    if (client->camera_link.started)
        pthread_join(client->camera_link.thread, NULL);
    if (client->request_link.started)
        pthread_join(client->request_link.thread, NULL);
}

size_t affect_close(struct affect *client, double seconds)
{
    if (!client)
        return 0;
    inputs_send(client, true);
    stop_threads(client, seconds);
    size_t unsent = client->waiting.count;
    request_list_free(&client->waiting);
    request_list_free(&client->answered);
    json_decref(client->conversation.ranges);
    json_decref(client->view.message);
    json_decref(client->unseen);
    json_decref(client->view.inputs);
    system_close(client->cancel);
    pthread_cond_destroy(&client->changed);
    pthread_mutex_destroy(&client->lock);
    free(client->host);
    free(client->station);
    free(client->token);
    free(client);
    return unsent;
}

const struct affect_camera *affect_update(struct affect *client, double seconds)
{
    queue_report_replies(client);
    inputs_send(client, false);
    camera_advance(client, seconds > 0 ? seconds : 0);
    return &client->view.camera;
}

const char *affect_problem(struct affect *client)
{
    pthread_mutex_lock(&client->lock);
    const struct link *link =
        client->request_link.problem[0] ? &client->request_link : &client->camera_link;
    memcpy(client->view.problem, link->problem, PROBLEM_SIZE);
    pthread_mutex_unlock(&client->lock);
    return client->view.problem[0] ? client->view.problem : NULL;
}
