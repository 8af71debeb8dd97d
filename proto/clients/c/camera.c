/* The newest camera message, and the eased camera that a game shows. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "client.h"

#define TOPIC "camera/"
#define HOME_EASE_S 1.0
/* After a silence the camera may be far from the daemon's, so it rejoins gently. */
#define REJOIN_S 2.0
#define REJOIN_EASE_S 0.5

const char *const affect_axis_names[AXES] = {"distance", "height", "coherence"};

static const char *const state_names[] = {"disconnected", "warming", "adapting",
                                          "holding",      "fixed",   "offline"};

const char *affect_state_name(enum affect_state state)
{
    return state_names[(unsigned)state <= AFFECT_OFFLINE ? state : AFFECT_HOLDING];
}

static enum affect_state state_of(const struct affect_message *message)
{
    const char *name = affect_text(message, "state");
    for (enum affect_state state = AFFECT_WARMING; name && state <= AFFECT_OFFLINE; state++)
        if (strcmp(name, state_names[state]) == 0)
            return state;
    return AFFECT_HOLDING;
}

/* NULL for another station's message, or one without a usable camera. */
static json_t *parse_message(const char *station, const char *payload, size_t size)
{
    size_t space = strlen(TOPIC) + strlen(station);
    if (size <= space || memcmp(payload, TOPIC, strlen(TOPIC)) != 0 ||
        memcmp(payload + strlen(TOPIC), station, strlen(station)) != 0 || payload[space] != ' ')
        return NULL;
    json_t *message = json_loadb(payload + space, size - space, 0, NULL);
    bool usable = isfinite(affect_number(as_message(message), "smoothing"));
    for (int axis = 0; axis < AXES; axis++)
        usable &= fabs(affect_number(as_message(message), affect_axis_names[axis])) < VALUE_MOST;
    if (usable)
        return message;
    json_decref(message);
    return NULL;
}

void camera_serve(struct link *link)
{
    struct affect *client = link->client;
    for (double heard = wire_now(); wire_now() - heard < WIRE_SILENCE_S;) {
        const char *payload;
        size_t size;
        if (wire_receive(&link->wire, &payload, &size) < 0)
            return;
        json_t *message = parse_message(client->station, payload, size);
        if (!message)
            continue;
        pthread_mutex_lock(&client->lock);
        json_t *older = client->unseen;
        client->unseen = message;
        client->heard = heard = wire_now();
        pthread_mutex_unlock(&client->lock);
        json_decref(older);
        link_set_connected(link);
    }
    wire_fail(&link->wire, ENOMSG, "no camera messages for station '%s'", client->station);
}

static double blend(double seconds, double time_constant)
{
    return time_constant > 0 ? -expm1(-seconds / time_constant) : 1;
}

static double smoothing_of(double coherence)
{
    return coherence > 0 ? -0.2 / log(fmin(coherence, 0.99)) : 0;
}

/* With the lock held. The count of controls if there is none of that name. */
static size_t find_control(const struct affect *client, const char *name)
{
    size_t index = 0;
    while (index < client->control_count && strcmp(client->controls[index].name, name) != 0)
        index++;
    return index;
}

/* With the lock held. */
static void note_control(struct affect *client, const char *name, double home, bool replace)
{
    size_t index = find_control(client, name);
    bool known = index < client->control_count;
    if (!(fabs(home) < VALUE_MOST) || index == CONTROLS_MOST || (known && !replace) ||
        strlen(name) >= CONTROL_NAME_SIZE)
        return;
    memcpy(client->controls[index].name, name, strlen(name) + 1);
    client->controls[index].home = home;
    client->control_count += !known;
}

void camera_set_home(struct affect *client, const char *name, double home)
{
    pthread_mutex_lock(&client->lock);
    note_control(client, name, home, true);
    pthread_mutex_unlock(&client->lock);
}

/* With the lock held. The newest message, or NULL if it is stale. */
static const json_t *take_news(struct affect *client)
{
    struct view *view = &client->view;
    if (client->unseen) {
        json_decref(view->message);
        view->message = client->unseen;
        client->unseen = NULL;
        const char *name;
        const json_t *value;
        json_object_foreach (json_object_get(view->message, "controls"), name, value)
            note_control(client, name, affect_number(as_message(value), ""), false);
    }
    return wire_now() - client->heard < WIRE_SILENCE_S ? view->message : NULL;
}

/* With the lock held. Moves each control by `share` of its way to the message's value, or home. */
static void ease_controls(struct affect *client, const json_t *message, double share)
{
    struct view *view = &client->view;
    for (size_t i = 0; i < client->control_count; i++) {
        const struct control *control = &client->controls[i];
        const json_t *values = i < AXES ? message : json_object_get(message, "controls");
        double sent = affect_number(as_message(json_object_get(values, control->name)), "");
        double before = i < view->count ? view->value[i] : control->home;
        view->value[i] =
            before + ((fabs(sent) < VALUE_MOST ? sent : control->home) - before) * share;
    }
    view->count = client->control_count;
}

void camera_advance(struct affect *client, double seconds)
{
    struct view *view = &client->view;
    pthread_mutex_lock(&client->lock);
    const json_t *news = take_news(client);
    const struct affect_message *message = as_message(news);
    double smoothing = smoothing_of(client->controls[AFFECT_COHERENCE].home), ease = HOME_EASE_S;
    if (message) {
        smoothing = affect_number(message, "smoothing");
        ease = view->live_s >= REJOIN_S ? smoothing : fmax(smoothing, REJOIN_EASE_S);
    }
    ease_controls(client, news, blend(seconds, ease));
    pthread_mutex_unlock(&client->lock);
    view->live_s = message ? view->live_s + seconds : 0;
    view->camera = (struct affect_camera){
        .distance = view->value[AFFECT_DISTANCE],
        .height = view->value[AFFECT_HEIGHT],
        .coherence = view->value[AFFECT_COHERENCE],
        .blend = blend(seconds, smoothing),
        .state = message ? state_of(message) : AFFECT_DISCONNECTED,
        .message = message,
        .tension = affect_number(message, "estimates.tension"),
    };
}

double affect_control(struct affect *client, const char *name)
{
    pthread_mutex_lock(&client->lock);
    size_t index = find_control(client, name ? name : "");
    double value = index < client->view.count      ? client->view.value[index]
                   : index < client->control_count ? client->controls[index].home
                                                   : NAN;
    pthread_mutex_unlock(&client->lock);
    return value;
}
