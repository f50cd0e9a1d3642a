#include "net/rfb_socket.h"

#include "net/http.h"

enum {
    MAX_WRITES_AT_ONCE = 8 /* half a megabyte; then the other viewers get their turn */
};

struct rfb_socket {
    struct websocket base;
    struct stream *stream;
    struct admission admission; /* from the upgrade until it is open, within one turn of the loop */
    struct viewer *viewer;
};

static struct rfb_socket *from_base(struct websocket *base)
{
    return CONTAINER_OF(base, struct rfb_socket, base);
}

static void on_open(struct websocket *base)
{
    struct rfb_socket *self = from_base(base);
    connection_settle(base->connection);
    self->viewer = stream_add_viewer(self->stream, &base->transport, &self->admission,
                                     &base->connection->peer);
    lws_callback_on_writable(base->connection->wsi);
}

static void on_data(struct websocket *base, const uint8_t *bytes, size_t length)
{
    struct rfb_socket *self = from_base(base);
    stream_receive(self->stream, self->viewer, bytes, length);
}

static bool flush(struct websocket *base)
{
    struct viewer *viewer = from_base(base)->viewer;
    for (int i = 0;
         i < MAX_WRITES_AT_ONCE && websocket_can_write(base) && viewer_has_output(viewer); i++)
        websocket_write(base,
                        viewer_take_output(viewer, websocket_payload(base), CONNECTION_WRITE_SIZE),
                        LWS_WRITE_BINARY);
    return !viewer_has_output(viewer);
}

static void on_drained(struct websocket *base)
{
    viewer_serve(from_base(base)->viewer);
}

static void close_viewer(struct websocket *base, enum close_code code, const char *reason)
{
    viewer_close(from_base(base)->viewer, code, reason);
}

static void free_socket(struct websocket *base)
{
    struct rfb_socket *self = from_base(base);
    if (self->viewer)
        viewer_free(self->viewer);
    free(self);
}

/* Finds the key in the query, also under noVNC's and E2B Desktop's names for it; or gives NULL. */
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

bool rfb_socket_has_key(const struct connection *connection)
{
    char start[2];
    return find_key(connection, start, sizeof start) != NULL;
}

/* Reads the last address in X-Forwarded-For, the only one that the nearest proxy has written. */
static uint64_t find_proxied_network(const struct connection *connection)
{
    size_t size = (size_t)lws_hdr_total_length(connection->wsi, WSI_TOKEN_X_FORWARDED_FOR) + 1;
    char *list = must_calloc(size, 1);
    const char *last =
        list + strlen(http_header(connection, WSI_TOKEN_X_FORWARDED_FOR, list, size));
    while (last > list && last[-1] != ',' && last[-1] != ' ')
        last--;
    uint64_t network = source_network(last);
    free(list);
    return network;
}

struct websocket *rfb_socket_accept(struct site *site, struct connection *connection)
{
    static const struct websocket_protocol protocol = {on_open,    on_data,      flush,
                                                       on_drained, close_viewer, free_socket};
    char key[SIGNED_KEY_MAX_LENGTH + 2];
    char ticket[SECRET_LENGTH + 2];
    struct credentials credentials = {
        .key = find_key(connection, key, sizeof key),
        .ticket = http_parameter(connection, "ticket", ticket, sizeof ticket),
        .may_use_password = site->vnc_auth,
    };
    struct admission admission = stream_admit(site->stream, &credentials);
    enum verdict verdict = admission.verdict;
    if (verdict != ADMITTED && verdict != ASK_FOR_PASSWORD) {
        int status = verdict == TOO_MANY_TRIES ? 429 : verdict >= WRONG_KEY ? 401 : 503;
        http_write_text(connection, status, verdict_text(verdict));
        return NULL;
    }
    http_header(connection, WSI_TOKEN_X_FORWARDED_FOR, connection->peer.forwarded_for,
                sizeof connection->peer.forwarded_for);
    connection->peer.source.proxied = find_proxied_network(connection);
    struct rfb_socket *self = must_calloc(1, sizeof *self);
    *self = (struct rfb_socket){.base = {.protocol = &protocol, .connection = connection},
                                .stream = site->stream,
                                .admission = admission};
    return &self->base;
}
