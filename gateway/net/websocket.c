#include "net/websocket.h"

#include "net/http.h"
#include "util/clock.h"

#define SILENCE_DEADLINE_US (60 * SECOND_US) /* a dozen pings, which may wait behind pixels */
#define CLOSE_DEADLINE_US (2 * SECOND_US)

enum {
    MAX_WRITES_AT_ONCE = 8
}; /* half a megabyte; then the other viewers get their turn */

/* noVNC's and E2B Desktop's names for it count as well. */
static const char *find_key(const struct connection *self, char *key, size_t size)
{
    if (!http_parameter(self, "key", key, size) && !http_parameter(self, "password", key, size) &&
        !http_parameter(self, "token", key, size))
        return NULL;
    for (char *space = key; (space = strchr(space, ' '));) /* an unescaped +; no key has a space */
        *space = '+';
    return key;
}

bool websocket_accept(struct connection *self, const char *upgrade)
{
    const struct stream *stream = self->server->stream;
    char path[64];
    char key[SECRET_MAX_LENGTH + 2];
    struct error error;

    if (strcasecmp(upgrade, "websocket") != 0)
        http_write_text(self, 400, "only HTTP/1.1 is spoken here");
    else if (strcmp(http_path(self, path, sizeof path), "/websockify") != 0)
        http_write_text(self, 404, "the WebSocket is at /websockify");
    else if (!http_origin_permitted(self, &error))
        http_write_text(self, 403, error.text);
    else if (!stream_admit(stream, find_key(self, key, sizeof key), &self->role))
        http_write_text(self, 401, "the key is missing or wrong; pass it as ?key=KEY");
    else if (!stream->display)
        http_write_text(self, 503, "the display is away");
    else
        return true;
    return false;
}

/* What the socket does not take, libwebsockets keeps without limit: never give it a second slice.
 */
static bool can_write(const struct connection *self)
{
    return !self->dropped && !lws_partial_buffered(self->wsi);
}

/* It writes its frame header into the bytes before the slice, so shared pixels are copied out. */
static void write_slice(struct connection *self, size_t length, enum lws_write_protocol kind)
{
    if (lws_write(self->wsi, self->server->slice + LWS_PRE, length, kind) < 0)
        connection_drop(self);
}

/* Writing at once, instead of when told that we may, takes a turn of the loop off each update. */
static void flush(struct transport *transport)
{
    struct connection *self = CONTAINER_OF(transport, struct connection, transport);
    for (int i = 0; i < MAX_WRITES_AT_ONCE && can_write(self) && viewer_has_output(self->viewer);
         i++)
        write_slice(
            self,
            viewer_take_output(self->viewer, self->server->slice + LWS_PRE, SERVER_SLICE_SIZE),
            LWS_WRITE_BINARY);
    if (viewer_has_output(self->viewer))
        lws_callback_on_writable(self->wsi);
}

static void close_soon(struct transport *transport, enum close_code code, const char *reason)
{
    struct connection *self = CONTAINER_OF(transport, struct connection, transport);
    self->close_code = code;
    snprintf(self->close_reason, sizeof self->close_reason, "%s", reason);
    timer_start(&self->deadline, CLOSE_DEADLINE_US);
    lws_callback_on_writable(self->wsi);
}

void websocket_on_established(struct connection *self)
{
    timer_stop(&self->deadline);
    self->heard_at_us = clock_now_us();
    self->transport = (struct transport){flush, close_soon};
    self->viewer = viewer_new(self->server->stream, &self->transport, self->role, self->address);
    lws_callback_on_writable(self->wsi);
}

void websocket_on_pong(struct connection *self)
{
    self->heard_at_us = clock_now_us();
}

void websocket_on_receive(struct connection *self, const uint8_t *bytes, size_t length)
{
    websocket_on_pong(self);
    viewer_receive(self->viewer, bytes, length);
}

int websocket_on_writable(struct connection *self)
{
    flush(&self->transport);
    if (self->dropped)
        return -1;
    if (viewer_has_output(self->viewer))
        return 0;
    if (!self->close_code) {
        viewer_on_drained(self->viewer);
        return 0;
    }
    lws_close_reason(self->wsi, (enum lws_close_status)self->close_code,
                     (unsigned char *)self->close_reason, strlen(self->close_reason));
    return -1;
}

void websocket_keep_alive(struct connection *self, uint64_t now_us)
{
    if (!self->viewer || self->close_code)
        return;
    if (now_us - self->heard_at_us > SILENCE_DEADLINE_US)
        viewer_close(self->viewer, CLOSE_TOO_SLOW, "viewer too slow");
    else if (can_write(self))
        write_slice(self, 0, LWS_WRITE_PING);
}
