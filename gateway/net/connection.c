#include "net/connection.h"

#include <fcntl.h>

#include "net/http.h"
#include "net/rest.h"
#include "net/websocket.h"

#define REQUEST_DEADLINE_US (10 * SECOND_US)

static void on_deadline(void *context)
{
    connection_drop(context);
}

/* Refusing the newest instead would let idle sockets shut everyone out. */
static void push_out_oldest(struct server *server)
{
    struct connection *oldest = TAILQ_FIRST(&server->pending);
    if (!oldest->websocket && !oldest->response_pending && !server->tls.certificate) {
        oldest->is_last_request = true;
        http_write_text(oldest, 503, "too many connections are waiting to send their request");
    }
    connection_drop(oldest);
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
    watch_start(&self->parked, self->server->loop, fd, on_ready, self);
    watch_set_events(&self->parked, epoll_events);
}

void connection_unpark(struct connection *self)
{
    if (self->parked.loop)
        lws_rx_flow_control(self->wsi, 1);
    stop_watching(self);
}

void connection_adopt(struct server *server, int fd, const struct endpoint *peer)
{
    if (server->pending_count == CONNECTION_MAX_PENDING)
        push_out_oldest(server);

    /* If this fails the socket is closed, and no callback has seen the connection yet. */
    struct lws *wsi = lws_adopt_socket_vhost(server->vhost, fd);
    if (!wsi)
        return;

    struct connection *self = must_calloc(1, sizeof *self);
    *self = (struct connection){.server = server, .wsi = wsi, .linger_fd = -1, .is_pending = true};
    snprintf(self->peer.address, sizeof self->peer.address, "%.63s", peer->host);
    timer_init(&self->deadline, server->loop, on_deadline, self);
    TAILQ_INSERT_TAIL(&server->connections, self, entry);
    TAILQ_INSERT_TAIL(&server->pending, self, pending_entry);
    server->pending_count++;
    lws_set_opaque_user_data(wsi, self);
    connection_await_request(self);
}

void connection_free(struct connection *self)
{
    stop_watching(self);
    if (self->rest)
        rest_free(self->rest);
    if (self->websocket)
        websocket_free(self->websocket);
    connection_settle(self);
    if (self->linger_fd >= 0)
        lingering_add(&self->server->lingering, self->linger_fd);
    lws_set_opaque_user_data(self->wsi, NULL);
    TAILQ_REMOVE(&self->server->connections, self, entry);
    self->server->has_lost_connections = true;
    /* It may be about to sleep, having closed this from a timer, while server_destroy waits. */
    if (TAILQ_EMPTY(&self->server->connections))
        lws_cancel_service(self->server->context);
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
    if (self->linger_fd < 0)
        self->linger_fd = fcntl(lws_get_socket_fd(self->wsi), F_DUPFD_CLOEXEC, 0);
    return -1;
}

void connection_await_request(struct connection *self)
{
    timer_start(&self->deadline, REQUEST_DEADLINE_US);
}

void connection_settle(struct connection *self)
{
    timer_stop(&self->deadline);
    if (!self->is_pending)
        return;
    self->is_pending = false;
    TAILQ_REMOVE(&self->server->pending, self, pending_entry);
    self->server->pending_count--;
}
