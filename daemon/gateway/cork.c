#include "daemon/gateway/cork.h"

#include <dirent.h>
#include <nanomsg/nn.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool is_connection_at(int descriptor, long port)
{
    struct sockaddr_in6 own = {0}, peer; /* the port lies where it does for IPv4 */
    return getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           own.sin6_family != AF_UNIX && ntohs(own.sin6_port) == port &&
           getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0;
}

/* nanomsg does not give out its descriptors. One that it has since used for something else comes to
 * no harm from a moment's cork. */
static void list_connections(struct cork *cork, long port)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    cork->count = 0;
    for (const struct dirent *entry;
         cork->count < CORK_CONNECTIONS_MOST && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (is_connection_at(descriptor, port))
            cork->connections[cork->count++] = descriptor;
    }
    closedir(folder);
}

static void set(struct cork *cork, bool on)
{
    for (size_t i = 0; on != cork->on && i < cork->count; i++)
        setsockopt(cork->connections[i], IPPROTO_TCP, TCP_CORK, &(int){on}, sizeof(int));
    cork->on = on;
}

void cork_begin(struct cork *cork, int socket, const char *address)
{
    if (cork->on || strncmp(address, "tcp:", 4) != 0)
        return;
    uint64_t accepted = nn_get_statistic(socket, NN_STAT_ACCEPTED_CONNECTIONS);
    if (accepted != cork->accepted)
        list_connections(cork, strtol(strrchr(address, ':') + 1, NULL, 10));
    cork->accepted = accepted;
    set(cork, true);
}

void cork_end(struct cork *cork)
{
    set(cork, false);
}
