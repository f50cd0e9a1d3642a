#include "net/channel_socket.h"

#include "api/channel.h"

struct channel_socket {
    struct websocket base;
    struct channels *channels;
    bool is_open;
    struct channel channel;
    struct buffer message; /* arrives in fragments */
};

static struct channel_socket *from_base(struct websocket *base)
{
    return CONTAINER_OF(base, struct channel_socket, base);
}

static void on_open(struct websocket *base)
{
    struct channel_socket *self = from_base(base);
    channel_init(&self->channel, self->channels, &base->transport);
    self->is_open = true;
}

static void on_data(struct websocket *base, const uint8_t *bytes, size_t length)
{
    struct channel_socket *self = from_base(base);
    buffer_put(&self->message, bytes, length);
    if (self->message.length > CHANNEL_MAX_MESSAGE) {
        channel_close(&self->channel, CLOSE_POLICY, "the message is too long");
    } else if (lws_is_final_fragment(base->connection->wsi)) {
        channel_receive(&self->channel, self->message.data, self->message.length);
        buffer_destroy(&self->message);
        if (channel_is_admitted(&self->channel))
            connection_settle(base->connection);
    }
}

static bool flush(struct websocket *base)
{
    struct channel *channel = &from_base(base)->channel;
    for (char *text; websocket_can_write(base) && (text = channel_take_output(channel));
         free(text)) {
        int length = snprintf((char *)websocket_payload(base), CONNECTION_WRITE_SIZE, "%s", text);
        websocket_write(base, (size_t)length, LWS_WRITE_TEXT);
    }
    return websocket_can_write(base);
}

static void close_channel(struct websocket *base, enum close_code code, const char *reason)
{
    channel_close(&from_base(base)->channel, code, reason);
}

static void free_socket(struct websocket *base)
{
    struct channel_socket *self = from_base(base);
    if (self->is_open)
        channel_destroy(&self->channel);
    buffer_destroy(&self->message);
    free(self);
}

struct websocket *channel_socket_accept(struct site *site, struct connection *connection)
{
    static const struct websocket_protocol protocol = {on_open, on_data,       flush,
                                                       NULL,    close_channel, free_socket};
    struct channel_socket *self = must_calloc(1, sizeof *self);
    *self = (struct channel_socket){.base = {.protocol = &protocol, .connection = connection},
                                    .channels = &site->api->channels};
    return &self->base;
}
