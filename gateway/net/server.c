#include "net/server.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>

#include "net/bad_requests.h"
#include "net/endpoints.h"
#include "net/http.h"
#include "net/websocket.h"
#include "util/clock.h"
#include "util/log.h"

/* Under any proxy's idle timeout that we know of, at three bytes a ping. */
#define KEEP_ALIVE_US (5 * SECOND_US)
#define SHUTDOWN_TIMEOUT_US SECOND_US

enum {
    MAX_PENDING = 512, /* connections that have shown no key; a new one pushes an old one out */
    NEVER_S = 1 << 30, /* to libwebsockets, a timeout of 0 means its default */
};

static bool check_head(struct connection *connection)
{
    char text[8];
    const char *method = http_method(connection);
    connection->is_head = strcmp(method, "HEAD") == 0;
    /* Only a request with no body can be followed by another. */
    connection->is_last_request =
        (strcmp(method, "GET") != 0 && !connection->is_head) ||
        *http_header(connection, WSI_TOKEN_HTTP_CONTENT_LENGTH, text, sizeof text) ||
        *http_header(connection, WSI_TOKEN_HTTP_TRANSFER_ENCODING, text, sizeof text) ||
        *http_header(connection, WSI_TOKEN_UPGRADE, text, sizeof text);
    return bad_requests_check_head(connection);
}

static void free_connection(struct server *self, struct connection *connection)
{
    if (connection->request)
        connection->request->free(connection->request);
    if (connection->websocket)
        connection->websocket->protocol->free(connection->websocket);
    connection_free(connection);
    self->has_lost_connections = true;
    /*
     * libwebsockets may be about to sleep, having closed this from a timer,
     * while server_destroy waits.
     */
    if (TAILQ_EMPTY(&self->connections.all))
        lws_cancel_service(self->context);
}

/* Accepts or refuses an upgrade. No other callback can refuse one with a status. */
static int on_upgrade(struct server *self, struct connection *connection, char *upgrade)
{
    /* Java and curl offer HTTP/2 like this. Under any other name, libwebsockets passes it over. */
    if (strcasecmp(upgrade, "h2c") == 0) {
        upgrade[0] = '-';
        return 0;
    }
    if (!connection->request && !connection->websocket && check_head(connection) &&
        bad_requests_check_upgrade(connection))
        endpoints_on_upgrade(&self->site, connection);
    return connection->websocket ? 0 : connection_finish(connection);
}

static int on_connection_event(struct server *self, struct connection *connection,
                               enum lws_callback_reasons reason, void *in, size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        if (!connection->request && check_head(connection))
            endpoints_on_request(&self->site, connection);
        return 0;
    case LWS_CALLBACK_HTTP_BODY:
        if (connection->request)
            connection->request->on_body(connection->request, in, length);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return http_on_writable(connection);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return on_upgrade(self, connection, in);
    case LWS_CALLBACK_RAW_RX: /* what libwebsockets makes of CONNECT, and of unknown methods */
        bad_requests_refuse_method(connection, in, length);
        return connection_finish(connection);
    case LWS_CALLBACK_RAW_CLOSE_FILE:
        connection_on_tripwire(connection);
        return 0;
    case LWS_CALLBACK_ESTABLISHED:
        /* Over HTTP/2, which we do not offer, an upgrade comes without on_upgrade. */
        if (!connection->websocket)
            return -1;
        connection->is_upgraded = true;
        websocket_on_established(connection->websocket);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        websocket_on_receive(connection->websocket, in, length);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        websocket_on_pong(connection->websocket);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_on_writable(connection->websocket);
    case LWS_CALLBACK_WSI_DESTROY:
        free_connection(self, connection);
        return 0;
    default:
        return 0;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t length)
{
    if (!wsi)
        return 0;
    struct server *self = lws_context_user(lws_get_context(wsi));
    struct connection *connection = lws_get_opaque_user_data(wsi);
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS)
        tls_configure(&self->tls, user);
    else if (reason == LWS_CALLBACK_RAW_RX_FILE)
        loop_dispatch(self->loop, 0);
    else if (connection)
        return on_connection_event(self, connection, reason, in, length);
    return 0;
}

/* Our one protocol. Being first, it also serves plain HTTP, and clients with no subprotocol. */
static const struct lws_protocols protocols[] = {
    /* Without a packet size, each pass sends about 4 kB. */
    {.name = CONNECTION_PROTOCOL, .callback = on_event, .tx_packet_size = 4 * MIB},
    {0},
};

static void keep_alive(void *context)
{
    struct server *self = context;
    uint64_t now_us = clock_now_us();
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->connections.all, entry)
        if (connection->websocket)
            websocket_keep_alive(connection->websocket, now_us);
    if (self->has_lost_connections) /* glibc would keep the memory of a peak for ever */
        malloc_trim(0);
    self->has_lost_connections = false;
    if (!TAILQ_EMPTY(&self->connections.all))
        timer_start_tick(&self->keep_alive, KEEP_ALIVE_US);
}

static void on_accept(void *context, int fd, const struct endpoint *peer)
{
    struct server *self = context;
    /* Refusing the newest would let idle sockets shut everyone out. */
    if (self->connections.pending_count == MAX_PENDING)
        connections_push_out(&self->connections);
    connections_adopt(&self->connections, self->vhost, fd, peer);
    if (!timer_is_running(&self->keep_alive))
        timer_start_tick(&self->keep_alive, KEEP_ALIVE_US);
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
        .alpn = "http/1.1",
        .retry_and_idle_policy = &no_pings,
        /* Its timers run on while the sandbox is paused, so connections have ours instead. */
        .timeout_secs = NEVER_S,
        .timeout_secs_ah_idle = NEVER_S,
        .keepalive_timeout = NEVER_S,
    };
    bad_requests_configure(&info, self->connections.uses_tls);
    if (self->tls.certificate)
        info.options |=
            LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    lws_set_log_level(0, NULL); /* its messages quote requests, and so keys */
    self->context = lws_create_context(&info);
    self->vhost = self->context ? lws_create_vhost(self->context, &info) : NULL;

    /* It closes what it adopts. */
    lws_sock_file_fd_type loop_fd = {.filefd = fcntl(self->loop->epoll_fd, F_DUPFD_CLOEXEC, 0)};
    return self->vhost && lws_adopt_descriptor_vhost(self->vhost, LWS_ADOPT_RAW_FILE_DESC, loop_fd,
                                                     protocols[0].name, NULL);
}

static bool listens_everywhere(const struct server *self)
{
    return strcmp(self->listener.bound.host, "0.0.0.0") == 0 ||
           strcmp(self->listener.bound.host, "::") == 0;
}

struct url server_local_url(const struct server *self)
{
    struct url url = {self->tls.certificate != NULL, self->listener.bound, ""};
    if (listens_everywhere(self))
        snprintf(url.endpoint.host, sizeof url.endpoint.host,
                 strchr(url.endpoint.host, ':') ? "::1" : "127.0.0.1");
    return url;
}

/* The base of links when there is no --public-url. It names the host as --listen does. */
static struct url default_public_url(const struct server *self)
{
    struct url url = server_local_url(self);
    snprintf(url.endpoint.host, sizeof url.endpoint.host, "%s",
             listens_everywhere(self) ? "localhost" : self->settings.listen.host);
    return url;
}

bool server_init(struct server *self, struct loop *loop, struct api *api, struct stream *stream,
                 const struct display *display, const struct server_settings *settings,
                 struct error *error)
{
    *self = (struct server){.loop = loop,
                            .settings = *settings,
                            .site = {api, stream, display, &self->settings.origins, &self->answers,
                                     settings->vnc_auth}};
    mcp_init(&self->site.mcp, api);
    answers_init(&self->answers, api);
    connections_init(&self->connections, loop, settings->certificate_path != NULL,
                     bad_requests_explain_close);
    timer_init(&self->keep_alive, loop, keep_alive, self);

    if ((settings->certificate_path &&
         !tls_load(&self->tls, settings->certificate_path, settings->key_path, error)) ||
        !listener_init(&self->listener, self->loop, &settings->listen, on_accept, self, error) ||
        (settings->native_listen.host[0] &&
         !native_init(&self->native, loop, stream, &settings->native_listen, error)) ||
        !(start_library(self) || error_set(error, "libwebsockets failed to start"))) {
        server_destroy(self);
        return false;
    }
    struct url *public_url = &self->settings.origins.public_url;
    if (!public_url->path)
        *public_url = default_public_url(self);
    api_set_public_url(api, *public_url);
    return true;
}

static void drop_all(void *context)
{
    struct server *self = context;
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->connections.all, entry)
        connection_drop(connection);
}

void server_destroy(struct server *self)
{
    listener_destroy(&self->listener);
    native_destroy(&self->native);
    struct connection *connection;
    TAILQ_FOREACH (connection, &self->connections.all, entry)
        if (connection->response_pending || connection->response_promised ||
            (connection->websocket && connection->websocket->close_code))
            connection->is_last_request = true;
        else
            connection_drop(connection);
    struct timer give_up;
    timer_init(&give_up, self->loop, drop_all, self);
    timer_start(&give_up, SHUTDOWN_TIMEOUT_US);
    while (!TAILQ_EMPTY(&self->connections.all))
        server_turn(self);

    timer_stop(&give_up);
    mcp_destroy(&self->site.mcp);
    answers_destroy(&self->answers);
    timer_stop(&self->keep_alive);
    if (self->context)
        lws_context_destroy(self->context);
    tls_destroy(&self->tls);
    connections_destroy(&self->connections);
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

void server_warn_of_exposure(const struct server *self)
{
    if (endpoint_is_exposed(&self->settings.listen) && !self->settings.certificate_path)
        log_warning(
            "listening beyond loopback with no TLS: keys and keystrokes cross the network in "
            "the clear, unless a proxy in front ends TLS");
    if (endpoint_is_exposed(&self->settings.native_listen))
        log_warning("--vnc-listen is beyond loopback: plain RFB is not encrypted, and its password "
                    "is weak");
}
