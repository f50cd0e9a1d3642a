#include "net/websocket.h"

#include "net/listener.h"
#include "util/clock.h"

#define SILENCE_DEADLINE_US (60 * SECOND_US) /* a dozen pings, which may wait behind pixels */
#define CLOSE_DEADLINE_US (2 * SECOND_US)

bool websocket_can_write(const struct websocket *self)
{
    return !self->connection->dropped && !lws_partial_buffered(self->connection->wsi);
}

/* libwebsockets writes a frame's header before the payload, so shared pixels have to be copied. */
uint8_t *websocket_payload(const struct websocket *self)
{
    return self->connection->owner->write_buffer + LWS_PRE;
}

void websocket_write(struct websocket *self, size_t length, enum lws_write_protocol kind)
{
    if (lws_write(self->connection->wsi, websocket_payload(self), length, kind) < 0)
        connection_drop(self->connection);
}

/*
 * Writes what waits, and returns whether that was all. Writing at once, instead of when told that
 * we may, takes a turn of the loop off each update.
 */
static bool write_what_waits(struct websocket *self)
{
    bool is_all_written = self->protocol->flush(self);
    if (!is_all_written)
        lws_callback_on_writable(self->connection->wsi);
    return is_all_written;
}

static void flush(struct transport *transport)
{
    write_what_waits(CONTAINER_OF(transport, struct websocket, transport));
}

static void close_soon(struct transport *transport, enum close_code code, const char *reason)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    self->close_code = code;
    snprintf(self->close_reason, sizeof self->close_reason, "%s", reason);
    timer_start(&self->connection->deadline, CLOSE_DEADLINE_US);
    lws_callback_on_writable(self->connection->wsi);
}

static size_t unacknowledged(struct transport *transport)
{
    const struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    return websocket_can_write(self)
               ? socket_unacknowledged(lws_get_socket_fd(self->connection->wsi))
               : SIZE_MAX;
}

/* Sends a ping of one byte: a pong repeats it, and libwebsockets does not report an empty pong. */
static void ping(struct transport *transport)
{
    struct websocket *self = CONTAINER_OF(transport, struct websocket, transport);
    if (!websocket_can_write(self))
        return;
    *websocket_payload(self) = '.';
    websocket_write(self, 1, LWS_WRITE_PING);
}

void websocket_on_established(struct websocket *self)
{
    self->transport = (struct transport){flush, close_soon, unacknowledged, ping, clock_now_us()};
    self->protocol->on_open(self);
}

void websocket_on_pong(struct websocket *self)
{
    self->transport.heard_at_us = clock_now_us();
}

void websocket_on_receive(struct websocket *self, const uint8_t *bytes, size_t length)
{
    websocket_on_pong(self);
    if (!self->close_code)
        self->protocol->on_data(self, bytes, length);
}

int websocket_on_writable(struct websocket *self)
{
    bool is_all_written = write_what_waits(self);
    if (self->connection->dropped)
        return -1;
    if (!is_all_written)
        return 0;
    if (self->close_code) {
        lws_close_reason(self->connection->wsi, (enum lws_close_status)self->close_code,
                         (unsigned char *)self->close_reason, strlen(self->close_reason));
        return connection_finish(self->connection);
    }
    if (self->protocol->on_drained)
        self->protocol->on_drained(self);
    return 0;
}

void websocket_keep_alive(struct websocket *self, uint64_t now_us)
{
    if (!self->transport.heard_at_us || self->close_code)
        return;
    if (now_us - self->transport.heard_at_us <= SILENCE_DEADLINE_US)
        ping(&self->transport);
    else
        self->protocol->close(self, CLOSE_TOO_SLOW, "viewer too slow");
}
