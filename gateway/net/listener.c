#include "net/listener.h"

#include <errno.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/log.h"

/* What waits in the kernel cannot be skipped for a newer frame, so let little wait there. */
enum {
    MAX_UNSENT_BYTES = 128 * 1024
};

static struct endpoint to_endpoint(const struct sockaddr_storage *address, socklen_t length)
{
    static const char mapped_prefix[] = "::ffff:"; /* of an IPv4 peer on an IPv6 socket */
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((const struct sockaddr *)address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool is_mapped = strncmp(host, mapped_prefix, strlen(mapped_prefix)) == 0 && strchr(host, '.');

    struct endpoint endpoint = {.port = (int)strtol(port, NULL, 10)};
    snprintf(endpoint.host, sizeof endpoint.host, "%.255s",
             host + (is_mapped ? strlen(mapped_prefix) : 0));
    return endpoint;
}

struct endpoint socket_local_endpoint(int fd)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    getsockname(fd, (struct sockaddr *)&address, &length);
    return to_endpoint(&address, length);
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

void socket_detect_dead_peer(int fd, int timeout_ms)
{
    enum {
        PROBE_EVERY_S = 10
    };
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_EVERY_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_EVERY_S);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, timeout_ms);
}

static void on_readable(void *context)
{
    struct listener *self = context;
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    int fd =
        accept4(self->watch.fd, (struct sockaddr *)&address, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_BYTES);
        struct endpoint peer = to_endpoint(&address, length);
        self->on_accept(self->context, fd, &peer);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        /* The socket stays readable, and the loop would spin. */
        log_warning("cannot accept connections for now: %s", strerror(errno));
        watch_set_events(&self->watch, 0);
        timer_start(&self->pause, SECOND_US);
    }
}

static void resume(void *context)
{
    struct listener *self = context;
    watch_set_events(&self->watch, EPOLLIN);
}

static int listen_at(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int failure = errno;
    close(fd);
    errno = failure;
    return -1;
}

bool listener_init(struct listener *self, struct loop *loop, const struct endpoint *endpoint,
                   listener_callback *on_accept, void *context, struct error *error)
{
    *self = (struct listener){.on_accept = on_accept, .context = context};
    char name[ENDPOINT_TEXT_SIZE];
    endpoint_format(endpoint, name);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int failure = getaddrinfo(endpoint->host, strrchr(name, ':') + 1, &hints, &found);
    if (failure)
        return error_set(error, "cannot listen on %s: %s", name, gai_strerror(failure));

    /* A name with both kinds of address gets the IPv4 one, which every client tries. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_next && chosen->ai_family != AF_INET)
        chosen = chosen->ai_next;
    int fd = listen_at(chosen);
    failure = errno;
    freeaddrinfo(found);
    if (fd < 0)
        return error_set(error, "cannot listen on %s: %s", name,
                         failure == EADDRINUSE ? "another program does; choose another port"
                                               : strerror(failure));

    self->bound = socket_local_endpoint(fd);
    watch_start(&self->watch, loop, fd, on_readable, self);
    timer_init(&self->pause, loop, resume, self);
    return true;
}

void listener_destroy(struct listener *self)
{
    if (!self->watch.loop)
        return;
    timer_stop(&self->pause);
    watch_stop(&self->watch);
    close(self->watch.fd);
}

size_t socket_unacknowledged(int fd)
{
    int count = 0;
    ioctl(fd, TIOCOUTQ, &count);
    return (size_t)count;
}

uint64_t socket_received(int fd)
{
    struct tcp_info info = {0};
    getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_bytes_received;
}
