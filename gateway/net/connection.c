#include "net/connection.h"

#include "util/clock.h"

#define REQUEST_DEADLINE_US (10 * SECOND_US)

static void on_deadline(void *context)
{
    connection_drop(context);
}

void connection_adopt(struct server *server, int fd, const struct endpoint *peer)
{
    /* If this fails the socket is closed, and no callback has seen the connection yet. */
    struct lws *wsi = lws_adopt_socket_vhost(server->vhost, fd);
    if (!wsi)
        return;

    struct connection *self = must_calloc(1, sizeof *self);
    *self = (struct connection){.server = server, .wsi = wsi};
    snprintf(self->address, sizeof self->address, "%.63s", peer->host);
    timer_init(&self->deadline, server->loop, on_deadline, self);
    TAILQ_INSERT_TAIL(&server->connections, self, entry);
    lws_set_opaque_user_data(wsi, self);
    connection_await_request(self);
}

void connection_free(struct connection *self)
{
    if (self->viewer)
        viewer_free(self->viewer);
    lws_set_opaque_user_data(self->wsi, NULL);
    timer_stop(&self->deadline);
    TAILQ_REMOVE(&self->server->connections, self, entry);
    free(self);
}

void connection_drop(struct connection *self)
{
    self->dropped = true;
    /* libwebsockets would wait to write what it holds; a dead socket cuts that short. */
    shutdown(lws_get_socket_fd(self->wsi), SHUT_RDWR);
    lws_set_timeout(self->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

void connection_await_request(struct connection *self)
{
    timer_start(&self->deadline, REQUEST_DEADLINE_US);
}
