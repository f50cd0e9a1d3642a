#include "net/server.h"

#include <fcntl.h>
#include <sched.h>

#include "net/http.h"
#include "net/pages.h"
#include "net/websocket.h"
#include "util/clock.h"

/* Under any proxy's idle timeout that we know of, at two bytes a ping. */
#define KEEP_ALIVE_US (5 * SECOND_US)

enum {
    MAX_HEADER_BYTES = 32 * 1024
};

static int on_request(struct connection *connection)
{
    char path[256];
    pages_answer(connection, http_path(connection, path, sizeof path));
    return http_complete(connection);
}

/* This is the only callback from which an upgrade can be refused with a status. */
static int on_upgrade(struct connection *connection, const char *upgrade)
{
    return websocket_accept(connection, upgrade) ? 0 : -1;
}

static int on_connection_event(struct connection *connection, enum lws_callback_reasons reason,
                               void *in, size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return on_request(connection);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return connection->response_pending ? http_complete(connection) : 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return on_upgrade(connection, in);
    case LWS_CALLBACK_RAW_ADOPT: /* what libwebsockets makes of CONNECT */
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        websocket_on_established(connection);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        websocket_on_receive(connection, in, length);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        websocket_on_pong(connection);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_on_writable(connection);
    case LWS_CALLBACK_WSI_DESTROY:
        connection_free(connection);
        return 0;
    default:
        return 0;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t length)
{
    (void)user;
    if (reason == LWS_CALLBACK_RAW_RX_FILE) {
        const struct server *self = lws_context_user(lws_get_context(wsi));
        loop_dispatch(self->loop, 0);
        return 0;
    }
    struct connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    return connection ? on_connection_event(connection, reason, in, length) : 0;
}

/* Being first, it serves plain HTTP too, and WebSocket clients that name no subprotocol. */
static const struct lws_protocols protocols[] = {
    /* Without a packet size, each pass sends about 4 kB. */
    {.name = "binary", .callback = on_event, .tx_packet_size = 4 * MIB},
    {0},
};

static void keep_alive(void *context)
{
    struct server *self = context;
    uint64_t now_us = clock_now_us();
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->connections, entry)
        websocket_keep_alive(connection, now_us);
    if (!TAILQ_EMPTY(&self->connections))
        timer_start(&self->keep_alive, KEEP_ALIVE_US);
}

static void on_accept(void *context, int fd, const struct endpoint *peer)
{
    struct server *self = context;
    connection_adopt(self, fd, peer);
    if (!timer_is_running(&self->keep_alive))
        timer_start(&self->keep_alive, KEEP_ALIVE_US);
}

static bool start_library(struct server *self)
{
    /* No pings of its own: its timers spin, and ours serves every connection in one wake-up. */
    static const lws_retry_bo_t no_pings = {0};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .user = self,
        .uid = -1,
        .gid = -1,
        .max_http_header_data2 = MAX_HEADER_BYTES,
        .retry_and_idle_policy = &no_pings,
    };
    lws_set_log_level(0, NULL); /* its messages quote requests, and so keys */
    self->context = lws_create_context(&info);
    self->vhost = self->context ? lws_create_vhost(self->context, &info) : NULL;

    /* It closes what it adopts. */
    lws_sock_file_fd_type loop_fd = {.filefd = fcntl(self->loop->epoll_fd, F_DUPFD_CLOEXEC, 0)};
    return self->vhost && lws_adopt_descriptor_vhost(self->vhost, LWS_ADOPT_RAW_FILE_DESC, loop_fd,
                                                     protocols[0].name, NULL);
}

/* With no --public-url, links name the address that we listen on. */
static struct url own_url(const struct server *self, const struct endpoint *asked)
{
    struct url url = {.endpoint = *asked, .path = ""};
    url.endpoint.port = self->listener.bound.port;
    if (strcmp(self->listener.bound.host, "0.0.0.0") == 0 ||
        strcmp(self->listener.bound.host, "::") == 0)
        snprintf(url.endpoint.host, sizeof url.endpoint.host, "localhost");
    return url;
}

bool server_init(struct server *self, struct loop *loop, struct stream *stream,
                 const struct server_settings *settings, struct error *error)
{
    *self = (struct server){.loop = loop, .stream = stream, .origins = settings->origins};
    TAILQ_INIT(&self->connections);
    timer_init(&self->keep_alive, loop, keep_alive, self);
    if (!listener_init(&self->listener, loop, &settings->listen, on_accept, self, error))
        return false;
    if (!self->origins.public_url.path)
        self->origins.public_url = own_url(self, &settings->listen);

    self->slice = must_calloc(LWS_PRE + SERVER_SLICE_SIZE, 1);
    if (start_library(self))
        return true;
    server_destroy(self);
    return error_set(error, "libwebsockets failed to start");
}

void server_destroy(struct server *self)
{
    listener_destroy(&self->listener);
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->connections, entry)
        if (!connection->close_code) /* the others have a deadline of their own */
            connection_drop(connection);
    while (!TAILQ_EMPTY(&self->connections))
        server_turn(self);

    timer_stop(&self->keep_alive);
    if (self->context)
        lws_context_destroy(self->context);
    free(self->slice);
}

void server_turn(struct server *self)
{
    if (loop_may_sleep(self->loop)) {
        lws_service(self->context, 0); /* which to it means "for as long as it takes" */
    } else {
        sched_yield(); /* to whoever we are waiting for, if it shares our core */
        lws_service(self->context, -1);
    }
}

void server_put_link(const struct server *self, const char *key, struct buffer *out)
{
    const struct url *base = &self->origins.public_url;
    url_put_origin(out, base);
    buffer_printf(out, "%s", base->path);
    if (out->data[out->length - 1] != '/')
        buffer_printf(out, "/");
    if (key) {
        buffer_printf(out, "#key=");
        url_put_escaped(out, key);
    }
}
