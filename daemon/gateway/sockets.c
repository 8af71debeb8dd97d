#include "daemon/gateway/sockets.h"

#include <errno.h>
#include <nanomsg/nn.h>
#include <nanomsg/pubsub.h>
#include <nanomsg/reqrep.h>
#include <nanomsg/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "daemon/gateway/cork.h"
#include "daemon/lib/config/addresses.h"
#include "model/base/memory.h"

#define SOCKET_COUNT ENDPOINT_WEB
/* Between the request limit and this, a client is told why; beyond it, it is disconnected. */
#define RECEIVE_MOST_BYTES (1 << 20)
#define SEND_BUFFER_BYTES (256 << 10)
#define REQUESTS_PER_TURN 64
/* A gateway whose core was killed needs a moment to let go of its ports. */
#define BIND_TRIES 20
#define BIND_PAUSE_MS 50

struct socket {
    struct sockets *owner;
    int handle; /* -1 when off */
    uv_poll_t poll;
    bool polled;
};

struct sockets {
    struct socket at[SOCKET_COUNT];
    const char *camera_address;
    struct cork cork;
    sockets_listener *listener;
    void *context;
    int references;
};

/* What a raw REP socket needs to route a reply: the connection's key, then the request's id. */
struct route {
    size_t size;
    uint64_t client;
};

static bool takes_requests(enum endpoint endpoint)
{
    return endpoint == ENDPOINT_GAME || endpoint == ENDPOINT_CONTROL;
}

/* nanomsg deletes whatever file is in its way, and aborts if it cannot. */
static int clear_socket_path(const char *path, struct problem *problem)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!S_ISSOCK(status.st_mode))
        return problem_set(problem, "something other than a socket is there");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool stale =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return problem_set(problem, "in use by another program");
    return unlink(path) == 0
               ? 0
               : problem_set(problem, "cannot replace the old socket: %s", strerror(errno));
}

static int bind_once(int handle, const char *address, struct problem *problem)
{
    const char *path = address_socket_path(address);
    if (path && clear_socket_path(path, problem) < 0)
        return -1;
    /* Private from its first moment, which a chmod afterwards would not give. */
    mode_t mask = umask(0117);
    int bound = nn_bind(handle, address), error = nn_errno();
    umask(mask);
    if (bound >= 0)
        return 0;
    return problem_set(problem, "%s",
                       error == EADDRINUSE ? "in use by another program" : nn_strerror(error));
}

static void set_option(int handle, int level, int option, int value)
{
    nn_setsockopt(handle, level, option, &value, sizeof value);
}

static int open_socket(struct socket *socket, enum endpoint endpoint, const char *address,
                       struct problem *problem)
{
    bool replies = takes_requests(endpoint);
    socket->handle = replies ? nn_socket(AF_SP_RAW, NN_REP) : nn_socket(AF_SP, NN_PUB);
    if (socket->handle < 0)
        return problem_set(problem, "%s", nn_strerror(nn_errno()));
    /* With a limit of 0, a subscriber that speaks is dropped where nanomsg would abort. */
    set_option(socket->handle, NN_SOL_SOCKET, NN_RCVMAXSIZE, replies ? RECEIVE_MOST_BYTES : 0);
    set_option(socket->handle, NN_SOL_SOCKET, NN_SNDBUF, SEND_BUFFER_BYTES);
    set_option(socket->handle, NN_TCP, NN_TCP_NODELAY, 1);
    for (int tries = 1; bind_once(socket->handle, address, problem) < 0; tries++) {
        if (tries == BIND_TRIES)
            return -1;
        uv_sleep(BIND_PAUSE_MS);
    }
    return 0;
}

/* False for a request that came through a nanomsg device, whose route is longer. */
static bool read_route(struct nn_msghdr *message, uint64_t *client)
{
    for (struct nn_cmsghdr *part = NN_CMSG_FIRSTHDR(message); part;
         part = NN_CMSG_NXTHDR(message, part)) {
        struct route route;
        if (part->cmsg_level != PROTO_SP || part->cmsg_type != SP_HDR ||
            part->cmsg_len < NN_CMSG_LEN(sizeof route))
            continue;
        memcpy(&route, NN_CMSG_DATA(part), sizeof route);
        *client = route.client;
        return route.size == sizeof route.client;
    }
    return false;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct socket *socket = poll->data;
    struct sockets *sockets = socket->owner;
    for (int i = 0; i < REQUESTS_PER_TURN; i++) {
        void *body, *control;
        struct nn_iovec part = {&body, NN_MSG};
        struct nn_msghdr message = {&part, 1, &control, NN_MSG};
        int size = nn_recvmsg(socket->handle, &message, NN_DONTWAIT);
        if (size < 0)
            return;
        uint64_t client;
        if (read_route(&message, &client))
            sockets->listener(sockets->context, socket - sockets->at, client, body, (size_t)size);
        nn_freemsg(body);
        nn_freemsg(control);
    }
}

static void watch(uv_loop_t *loop, struct socket *socket)
{
    int descriptor;
    size_t size = sizeof descriptor;
    nn_getsockopt(socket->handle, NN_SOL_SOCKET, NN_RCVFD, &descriptor, &size);
    uv_poll_init(loop, &socket->poll, descriptor);
    socket->poll.data = socket;
    socket->polled = true;
    socket->owner->references++;
    uv_poll_start(&socket->poll, UV_READABLE, on_readable);
}

struct sockets *sockets_open(uv_loop_t *loop, const char *const addresses[ENDPOINT_COUNT],
                             sockets_listener *listener, void *context, struct problem *problem)
{
    struct sockets *sockets = allocate(1, sizeof *sockets);
    *sockets = (struct sockets){.listener = listener, .context = context, .references = 1};
    sockets->camera_address = addresses[ENDPOINT_CAMERA];
    for (int endpoint = 0; endpoint < SOCKET_COUNT; endpoint++)
        sockets->at[endpoint] = (struct socket){sockets, .handle = -1};
    for (int endpoint = 0; endpoint < SOCKET_COUNT; endpoint++) {
        if (!addresses[endpoint])
            continue;
        if (open_socket(&sockets->at[endpoint], endpoint, addresses[endpoint], problem) < 0) {
            problem_prefix(problem, "cannot open %s = %s: ", endpoint_names[endpoint],
                           addresses[endpoint]);
            sockets_close(sockets);
            return NULL;
        }
        if (takes_requests(endpoint))
            watch(loop, &sockets->at[endpoint]);
    }
    return sockets;
}

static void let_go(struct sockets *sockets)
{
    if (--sockets->references == 0)
        free(sockets);
}

static void on_closed(uv_handle_t *handle)
{
    let_go(((struct socket *)handle->data)->owner);
}

void sockets_close(struct sockets *sockets)
{
    for (int endpoint = 0; endpoint < SOCKET_COUNT; endpoint++) {
        struct socket *socket = &sockets->at[endpoint];
        if (socket->polled)
            uv_close((uv_handle_t *)&socket->poll, on_closed);
        if (socket->handle >= 0)
            nn_close(socket->handle);
    }
    let_go(sockets);
}

void sockets_publish(struct sockets *sockets, enum endpoint endpoint, const char *text, size_t size)
{
    if (sockets->at[endpoint].handle >= 0)
        nn_send(sockets->at[endpoint].handle, text, size, NN_DONTWAIT);
}

void sockets_reply(struct sockets *sockets, enum endpoint endpoint, uint64_t client,
                   const char *text, size_t size)
{
    struct {
        struct nn_cmsghdr header;
        struct route route;
    } control = {{NN_CMSG_LEN(sizeof(struct route)), PROTO_SP, SP_HDR}, {sizeof client, client}};
    struct nn_iovec part = {(void *)text, size};
    struct nn_msghdr message = {&part, 1, &control, sizeof control};
    nn_sendmsg(sockets->at[endpoint].handle, &message, NN_DONTWAIT);
}

void sockets_gather(struct sockets *sockets, bool on)
{
    if (!on)
        cork_end(&sockets->cork);
    else if (sockets->camera_address)
        cork_begin(&sockets->cork, sockets->at[ENDPOINT_CAMERA].handle, sockets->camera_address);
}

bool sockets_have_clients(const struct sockets *sockets, enum endpoint endpoint)
{
    int handle = sockets->at[endpoint].handle;
    return handle >= 0 && nn_get_statistic(handle, NN_STAT_CURRENT_CONNECTIONS) > 0;
}

uint32_t sockets_connection(uint64_t client)
{
    uint32_t key;
    memcpy(&key, &client, sizeof key);
    return key;
}
