#include "net/connection.h"

#include <fcntl.h>
#include <sys/eventfd.h>

#include "net/listener.h"
#include "util/clock.h"

#define REQUEST_DEADLINE_US (10 * SECOND_US)

static void end(struct connection *self, enum connection_end cause)
{
    if (self->is_pending)
        self->owner->before_end(self, cause);
    connection_drop(self);
}

static void on_deadline(void *context)
{
    end(context, CONNECTION_TIMED_OUT);
}

void connections_init(struct connections *self, struct loop *loop, bool uses_tls,
                      connection_end_callback *before_end)
{
    *self = (struct connections){.loop = loop,
                                 .uses_tls = uses_tls,
                                 .before_end = before_end,
                                 .write_buffer = must_calloc(LWS_PRE + CONNECTION_WRITE_SIZE, 1)};
    TAILQ_INIT(&self->all);
    TAILQ_INIT(&self->pending);
    lingering_init(&self->lingering, loop);
}

void connections_destroy(struct connections *self)
{
    lingering_destroy(&self->lingering);
    free(self->write_buffer);
}

static void stop_watching(struct connection *self)
{
    if (!self->parked.loop)
        return;
    watch_stop(&self->parked);
    close(self->parked.fd);
}

void connection_park(struct connection *self, uint32_t epoll_events, loop_callback *on_ready)
{
    int fd = fcntl(lws_get_socket_fd(self->wsi), F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        connection_drop(self);
        return;
    }
    lws_rx_flow_control(self->wsi, 0);
    watch_start(&self->parked, self->owner->loop, fd, on_ready, self);
    watch_set_events(&self->parked, epoll_events);
}

void connection_take_over(struct connection *self, loop_callback *on_ready, void *context)
{
    if (!self->parked.loop && !self->dropped)
        connection_park(self, EPOLLONESHOT, on_ready);
    self->parked.on_ready = on_ready;
    self->parked.context = context;
}

void connection_arm(struct connection *self, uint32_t epoll_events)
{
    if (self->parked.loop)
        watch_set_events(&self->parked, epoll_events | EPOLLONESHOT);
}

void connection_unpark(struct connection *self)
{
    if (self->parked.loop)
        lws_rx_flow_control(self->wsi, 1);
    stop_watching(self);
}

/* Counts a pending connection in or out, in the older ones of the same peer. */
static void count_among_older(const struct connection *self, bool is_in)
{
    for (struct connection *older = TAILQ_FIRST(&self->owner->pending); older != self;
         older = TAILQ_NEXT(older, pending_entry))
        if (older->peer.source.peer == self->peer.source.peer)
            older->newer_of_peer = is_in ? older->newer_of_peer + 1 : older->newer_of_peer - 1;
}

void connections_push_out(struct connections *self)
{
    struct connection *found = TAILQ_FIRST(&self->pending);
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->pending, pending_entry)
        if (connection->newer_of_peer > found->newer_of_peer)
            found = connection;
    end(found, CONNECTION_PUSHED_OUT);
}

/* Without a spare descriptor there is none, and a malformed request then gets no answer. */
static void set_tripwire(struct connection *self, struct lws_vhost *vhost)
{
    lws_sock_file_fd_type idle = {.filefd = eventfd(0, EFD_CLOEXEC)};
    if (idle.filefd >= 0)
        self->tripwire = lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC, idle,
                                                    CONNECTION_PROTOCOL, self->wsi);
    if (self->tripwire)
        lws_set_opaque_user_data(self->tripwire, self);
}

static void remove_tripwire(struct connection *self)
{
    if (!self->tripwire)
        return;
    lws_set_opaque_user_data(self->tripwire, NULL);
    lws_set_timeout(self->tripwire, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    self->tripwire = NULL;
}

void connection_on_tripwire(struct connection *self)
{
    lws_set_opaque_user_data(self->tripwire, NULL);
    self->tripwire = NULL;
    self->owner->before_end(self, CONNECTION_GIVEN_UP);
}

uint64_t connection_request_size(const struct connection *self)
{
    return socket_received(lws_get_socket_fd(self->wsi)) - self->answered_size;
}

bool connection_owes_answer(const struct connection *self)
{
    const SSL *tls = lws_get_ssl(self->wsi);
    if (self->dropped || self->is_finished || self->response_pending || self->is_upgraded ||
        (tls && !SSL_is_init_finished(tls)))
        return false;
    /* The kernel counts a hang-up as one byte, and TLS announces one in at most 31 more. */
    return self->answered_size == 0 || connection_request_size(self) > (tls ? 32 : 1);
}

void connections_adopt(struct connections *self, struct lws_vhost *vhost, int fd,
                       const struct endpoint *peer)
{
    /* libwebsockets 4.0 never reads a socket that may use TLS on a port that has none. */
    lws_adoption_type type =
        LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | (self->uses_tls ? LWS_ADOPT_ALLOW_SSL : 0);
    /* If this fails the socket is closed, and no callback has seen the connection yet. */
    struct lws *wsi =
        lws_adopt_descriptor_vhost(vhost, type, (lws_sock_file_fd_type){.sockfd = fd}, NULL, NULL);
    if (!wsi)
        return;

    struct connection *connection = must_calloc(1, sizeof *connection);
    *connection =
        (struct connection){.owner = self, .wsi = wsi, .linger_fd = -1, .is_pending = true};
    snprintf(connection->peer.address, sizeof connection->peer.address, "%.63s", peer->host);
    connection->peer.source.peer = source_network(peer->host);
    timer_init(&connection->deadline, self->loop, on_deadline, connection);
    TAILQ_INSERT_TAIL(&self->all, connection, entry);
    TAILQ_INSERT_TAIL(&self->pending, connection, pending_entry);
    self->pending_count++;
    count_among_older(connection, true);
    lws_set_opaque_user_data(wsi, connection);
    set_tripwire(connection, vhost);
    connection_await_request(connection);
}

void connection_free(struct connection *self)
{
    stop_watching(self);

    connection_settle(self);
    if (self->linger_fd >= 0)
        lingering_add(&self->owner->lingering, self->linger_fd);
    lws_set_opaque_user_data(self->wsi, NULL);
    TAILQ_REMOVE(&self->owner->all, self, entry);

    free(self);
}

void connection_drop(struct connection *self)
{
    self->dropped = true;
    stop_watching(self);
    connection_settle(self);
    /* libwebsockets would wait to write what it holds; a dead socket cuts that short. */
    shutdown(lws_get_socket_fd(self->wsi), SHUT_RDWR);
    lws_set_timeout(self->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

int connection_finish(struct connection *self)
{
    /* libwebsockets would try for ever, without sleeping, to end TLS with a peer that has gone. */
    SSL *tls = lws_get_ssl(self->wsi);
    if (tls && !self->is_upgraded && !self->is_finished && !lws_partial_buffered(self->wsi)) {
        SSL_shutdown(tls);
        SSL_set_quiet_shutdown(tls, true);
    }
    self->is_finished = true;
    if (self->linger_fd < 0)
        self->linger_fd = fcntl(lws_get_socket_fd(self->wsi), F_DUPFD_CLOEXEC, 0);
    return -1;
}

void connection_await_request(struct connection *self)
{
    self->is_head = false;
    timer_start(&self->deadline, REQUEST_DEADLINE_US);
}

void connection_settle(struct connection *self)
{
    timer_stop(&self->deadline);
    if (!self->is_pending)
        return;
    self->is_pending = false;
    remove_tripwire(self);
    count_among_older(self, false);
    TAILQ_REMOVE(&self->owner->pending, self, pending_entry);
    self->owner->pending_count--;
}
