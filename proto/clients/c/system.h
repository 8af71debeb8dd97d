/* What differs between Linux and Windows. A failure is returned as an errno value. */
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#define MSG_NOSIGNAL 0
#else
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#endif
#include <pthread.h>
#include <stdbool.h>

/* Of the last call on a socket; 0 if it only had to be tried again. */
int system_error(void);
const char *system_error_text(int error);

/* Begins to connect without waiting. Close `*descriptor` even after a failure. */
int system_connect(int *descriptor, const struct sockaddr *address, socklen_t size);
int system_poll(struct pollfd *watched, size_t count, int milliseconds);
/* Does nothing with -1. */
void system_close(int descriptor);

/* A descriptor that is readable for good once raised; or -1. Open one before any socket. */
int system_flag_open(void);
void system_flag_raise(int flag);

bool system_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
/* False once CLOCK_MONOTONIC has reached `deadline`. */
bool system_wait(pthread_cond_t *changed, pthread_mutex_t *lock, double deadline);
bool system_random(void *bytes, size_t size);
