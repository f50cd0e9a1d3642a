#include "net/websocket.h"

#include "net/http.h"

#define SILENCE_DEADLINE_US (60 * SECOND_US) /* a dozen pings, which may wait behind pixels */
#define CLOSE_DEADLINE_US (2 * SECOND_US)

enum {
    MAX_WRITES_AT_ONCE = 8
}; /* half a megabyte; then the other viewers get their turn */

/* noVNC's and E2B Desktop's names for it count as well. */
static const char *find_key(const struct connection *connection, char *key, size_t size)
{
    if (!http_parameter(connection, "key", key, size) &&
        !http_parameter(connection, "password", key, size) &&
        !http_parameter(connection, "token", key, size))
        return NULL;
    for (char *space = key; (space = strchr(space, ' '));) /* an unescaped +; no key has a space */
        *space = '+';
    return key;
}

static bool admit_viewer(struct connection *connection, struct admission *admission)
{
    char key[SIGNED_KEY_MAX_LENGTH + 2];
    char ticket[SECRET_LENGTH + 2];
    struct credentials credentials = {
        .key = find_key(connection, key, sizeof key),
        .ticket = http_parameter(connection, "ticket", ticket, sizeof ticket),
        .may_use_password = connection->server->settings.vnc_auth,
    };
    *admission = admit(connection->server->stream, &credentials);
    enum verdict verdict = admission->verdict;
    if (verdict == ADMITTED || verdict == ASK_FOR_PASSWORD)
        return true;
    http_write_text(connection,
                    verdict == TOO_MANY_TRIES ? 429
                    : verdict >= WRONG_KEY    ? 401
                                              : 503,
                    verdict_text(verdict));
    return false;
}

struct websocket *websocket_accept(struct connection *connection, const char *upgrade)
{
    char path[64];
    bool is_channel = strcmp(http_path(connection, path, sizeof path), "/channel") == 0;
    struct admission admission = {0};
    struct error error;

    if (strcasecmp(upgrade, "websocket") != 0) {
        http_write_text(connection, 400, "only HTTP/1.1 is spoken here");
    } else if (!is_channel && strcmp(path, "/websockify") != 0) {
        http_write_text(connection, 404,
                        "the WebSocket is at /websockify; a proxy must take its own prefix off");
    } else if (!http_origin_permitted(connection, &error)) {
        http_write_text(connection, 403, error.text);
    } else if (is_channel || admit_viewer(connection, &admission)) {
        struct websocket *self = must_calloc(1, sizeof *self);
        *self = (struct websocket){
            .connection = connection, .admission = admission, .is_channel = is_channel};
        http_header(connection, WSI_TOKEN_X_FORWARDED_FOR, connection->peer.forwarded_for,
                    sizeof connection->peer.forwarded_for);
        return self;
    }
    return NULL;
}

/* What the socket does not take, libwebsockets keeps without limit: never give it a second slice.
 */
static bool can_write(const struct websocket *self)
{
    return !self->connection->dropped && !lws_partial_buffered(self->connection->wsi);
}

/* It writes its frame header into the bytes before the slice, so shared pixels are copied out. */
static uint8_t *slice_of(const struct websocket *self)
{
    return self->connection->server->slice + LWS_PRE;
}

static void write_slice(struct websocket *self, size_t length, enum lws_write_protocol kind)
{
    if (lws_write(self->connection->wsi, slice_of(self), length, kind) < 0)
        connection_drop(self->connection);
}

/* Writing at once, instead of when told that we may, takes a turn of the loop off each update. */
static void flush_viewer(struct transport *transport)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    for (int i = 0; i < MAX_WRITES_AT_ONCE && can_write(self) && viewer_has_output(self->viewer);
         i++)
        write_slice(self, viewer_take_output(self->viewer, slice_of(self), SERVER_SLICE_SIZE),
                    LWS_WRITE_BINARY);
    if (viewer_has_output(self->viewer))
        lws_callback_on_writable(self->connection->wsi);
}

static void flush_channel(struct transport *transport)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    for (char *text; can_write(self) && (text = channel_take_output(&self->channel)); free(text))
        write_slice(self, (size_t)snprintf((char *)slice_of(self), SERVER_SLICE_SIZE, "%s", text),
                    LWS_WRITE_TEXT);
    if (!can_write(self))
        lws_callback_on_writable(self->connection->wsi);
}

static void close_soon(struct transport *transport, enum close_code code, const char *reason)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    if (self->is_channel)
        channel_on_closing(&self->channel);
    self->close_code = code;
    snprintf(self->close_reason, sizeof self->close_reason, "%s", reason);
    timer_start(&self->connection->deadline, CLOSE_DEADLINE_US);
    lws_callback_on_writable(self->connection->wsi);
}

static size_t unacknowledged(struct transport *transport)
{
    const struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    return can_write(self) ? socket_unacknowledged(lws_get_socket_fd(self->connection->wsi))
                           : SIZE_MAX;
}

/* A pong repeats the ping's payload, and libwebsockets does not report a pong that is empty. */
static void ping(struct transport *transport)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    if (!can_write(self))
        return;
    *slice_of(self) = '.';
    write_slice(self, 1, LWS_WRITE_PING);
}

void websocket_on_established(struct websocket *self)
{
    struct connection *connection = self->connection;
    self->transport = (struct transport){self->is_channel ? flush_channel : flush_viewer,
                                         close_soon, unacknowledged, ping, clock_now_us()};
    if (self->is_channel) {
        channel_init(&self->channel, connection->server->api, &self->transport);
        return;
    }
    connection_settle(connection);
    self->viewer = viewer_new(connection->server->stream, &self->transport, &self->admission,
                              &connection->peer);
    lws_callback_on_writable(connection->wsi);
}

void websocket_free(struct websocket *self)
{
    if (self->viewer)
        viewer_free(self->viewer);
    if (self->channel.api)
        channel_destroy(&self->channel);
    buffer_destroy(&self->message);
    free(self);
}

void websocket_on_pong(struct websocket *self)
{
    self->transport.heard_at_us = clock_now_us();
}

static void receive_on_channel(struct websocket *self, const uint8_t *bytes, size_t length)
{
    buffer_put(&self->message, bytes, length);
    if (self->message.length > CHANNEL_MAX_MESSAGE) {
        channel_close(&self->channel, CLOSE_POLICY, "the message is too long");
    } else if (lws_is_final_fragment(self->connection->wsi)) {
        channel_receive(&self->channel, self->message.data, self->message.length);
        buffer_destroy(&self->message);
        if (self->channel.session)
            connection_settle(self->connection);
    }
}

void websocket_on_receive(struct websocket *self, const uint8_t *bytes, size_t length)
{
    websocket_on_pong(self);
    if (self->close_code)
        return;
    if (self->is_channel)
        receive_on_channel(self, bytes, length);
    else
        viewer_receive(self->viewer, bytes, length);
}

int websocket_on_writable(struct websocket *self)
{
    self->transport.flush(&self->transport);
    if (self->connection->dropped)
        return -1;
    if (self->viewer && viewer_has_output(self->viewer))
        return 0;
    if (self->close_code) {
        lws_close_reason(self->connection->wsi, (enum lws_close_status)self->close_code,
                         (unsigned char *)self->close_reason, strlen(self->close_reason));
        return connection_finish(self->connection);
    }
    if (self->viewer)
        viewer_on_drained(self->viewer);
    return 0;
}

void websocket_keep_alive(struct websocket *self, uint64_t now_us)
{
    static const char too_slow[] = "viewer too slow";
    if (!self->transport.heard_at_us || self->close_code)
        return;
    if (now_us - self->transport.heard_at_us <= SILENCE_DEADLINE_US) {
        ping(&self->transport);
    } else if (self->is_channel) {
        channel_close(&self->channel, CLOSE_TOO_SLOW, too_slow);
    } else {
        viewer_close(self->viewer, CLOSE_TOO_SLOW, too_slow);
    }
}
