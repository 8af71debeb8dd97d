#include "daemon/gateway/web/listener.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/gateway/web/guard.h"

int listener_open(const char *address, struct problem *problem)
{
    struct authority place;
    if (!authority_parse(address, strlen(address), &place) || !*place.port)
        return problem_set(problem, "web = %s: expected HOST:PORT", address);

    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    /* "localhost" may resolve to ::1 first, where a client of 127.0.0.1 would miss it. */
    hints.ai_family = strchr(place.name, ':') ? AF_INET6 : AF_INET;
    int status =
        getaddrinfo(strcmp(place.name, "*") ? place.name : "0.0.0.0", place.port, &hints, &found);
    if (status)
        return problem_set(problem, "web = %s: %s", address, gai_strerror(status));

    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN)) {
        problem_set(problem, "cannot listen on web = %s: %s", address, strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}
