/* A station's camera and monitor messages, on their way to the gateway. */
#pragma once

#include "daemon/gateway/supervisor.h"
#include "daemon/lib/session/session.h"
#include "proto/messages/camera_message.h"

#define SHARED_NUMBERS_MOST 8

struct publisher {
    struct supervisor *gateway;
    const char *station;
    const struct session *session;
    char run[9]; /* tells this run of the daemon from the last */
    uint64_t seq;
    double published_clock;
    struct shared_number shared[SHARED_NUMBERS_MOST];
    size_t shared_count;
};

/* What a message says in place of the engine's own words, when no sample has just arrived. */
struct repeat {
    double time, age_s;
    enum camera_state state;
    const char *reason;
    bool fresh; /* the signals' quality still holds */
};

void publisher_init(struct publisher *publisher, struct supervisor *gateway, const char *station,
                    const struct session *session);
/* Sets one more number in camera messages, sent on the same terms as estimates. Its key must
 * outlive the publisher. */
void publisher_share(struct publisher *publisher, struct shared_number number);

/* The camera message, and the monitor's messages if anyone reads them. */
void publish_update(struct publisher *publisher, const struct update *update, bool with_estimates);
void publish_repeat(struct publisher *publisher, const struct repeat *repeat, bool with_estimates);
void publish_event(struct publisher *publisher, const struct event *event);
/* "TOPIC/STATION {...}" on the monitor endpoint, adding `session`, and `time` unless the message
 * has one. Takes over `message`. */
void publish_monitor(struct publisher *publisher, const char *topic, double time, json_t *message);
/* The same for a message of no station. */
void monitor_publish(struct supervisor *gateway, const char *topic, json_t *message);
