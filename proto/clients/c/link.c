/* A connection's thread, which connects again until the client closes. */
#include "client.h"

#define RETRY_S 0.25

bool client_wait(struct affect *client, double deadline)
{
    return system_wait(&client->changed, &client->lock, deadline);
}

bool client_sleep(struct affect *client, double seconds)
{
    double deadline = wire_now() + seconds;
    pthread_mutex_lock(&client->lock);
    while (!client->closing && client_wait(client, deadline))
        continue;
    bool open = !client->closing;
    pthread_mutex_unlock(&client->lock);
    return open;
}

static void link_set_problem(struct link *link, const char *cause)
{
    pthread_mutex_lock(&link->client->lock);
    snprintf(link->problem, sizeof link->problem, "%s:%s: %s", link->client->host, link->port,
             cause);
    pthread_mutex_unlock(&link->client->lock);
}

void link_set_connected(struct link *link)
{
    pthread_mutex_lock(&link->client->lock);
    link->problem[0] = '\0';
    pthread_mutex_unlock(&link->client->lock);
}

static void *link_run(void *argument)
{
    struct link *link = argument;
    do {
        if (wire_connect_tcp(&link->wire, link->client->host, link->port, link->kind) == 0)
            link->serve(link);
        link_set_problem(link, link->wire.cause);
        wire_close(&link->wire);
    } while (client_sleep(link->client, RETRY_S));
    return NULL;
}

bool link_start(struct link *link, int port)
{
    snprintf(link->port, sizeof link->port, "%d", port);
    if (port < 1 || port > UINT16_MAX) {
        link_set_problem(link, "a port is from 1 to 65535");
        return true;
    }
    link->wire = WIRE_NEW(link->client->cancel, WIRE_SILENCE_S);
    link_set_problem(link, "connecting");
    link->started = system_start_thread(&link->thread, link_run, link);
    return link->started;
}
