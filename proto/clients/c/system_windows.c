#include "system.h"

#include <bcrypt.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "wire.h"

int system_error(void)
{
    int error = WSAGetLastError();
    return error == WSAEWOULDBLOCK || error == WSAEINTR ? 0 : error;
}

const char *system_error_text(int error)
{
    switch (error) {
    case WSAECONNREFUSED:
        return "Connection refused";
    case WSAECONNRESET:
    case WSAECONNABORTED:
        return "Connection reset by peer";
    case WSAENETUNREACH:
    case WSAEHOSTUNREACH:
        return "No route to host";
    case WSAEACCES:
        return "Permission denied";
    default:
        return error >= WSABASEERR ? "The connection failed" : strerror(error);
    }
}

/* Only the low 32 bits of a handle count, so a socket fits an int. */
static int open_socket(int family, int type)
{
    return (int)WSASocketW(family, type, 0, NULL, 0,
                           WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

int system_connect(int *descriptor, const struct sockaddr *address, socklen_t size)
{
    *descriptor = open_socket(address->sa_family, SOCK_STREAM);
    bool begun = *descriptor >= 0 && ioctlsocket(*descriptor, FIONBIO, &(u_long){1}) == 0 &&
                 connect(*descriptor, address, size) == 0;
    return begun ? 0 : system_error();
}

int system_poll(struct pollfd *watched, size_t count, int milliseconds)
{
    return WSAPoll(watched, count, milliseconds);
}

void system_close(int descriptor)
{
    if (descriptor >= 0)
        closesocket(descriptor);
}

/* WSAPoll waits only on sockets, so this is one that sends to itself. */
int system_flag_open(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *own = (struct sockaddr *)&address;
    int size = sizeof address;
    WSADATA winsock;
    int flag = WSAStartup(MAKEWORD(2, 2), &winsock) == 0 ? open_socket(AF_INET, SOCK_DGRAM) : -1;
    if (bind(flag, own, size) == 0 && getsockname(flag, own, &size) == 0 &&
        connect(flag, own, size) == 0)
        return flag;
    system_close(flag);
    return -1;
}

void system_flag_raise(int flag)
{
    send(flag, "!", 1, 0);
}

bool system_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument) == 0;
}

/* A wait can end a tick of the system's timer early, so the clock decides. */
bool system_wait(pthread_cond_t *changed, pthread_mutex_t *lock, double deadline)
{
    double seconds = deadline - wire_now();
    if (seconds <= 0)
        return false;
    struct timespec length = {(time_t)seconds, (long)((seconds - floor(seconds)) * 1e9)};
    pthread_cond_timedwait_relative_np(changed, lock, &length);
    return true;
}

bool system_random(void *bytes, size_t size)
{
    return BCryptGenRandom(NULL, bytes, size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}
