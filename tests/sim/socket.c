/* The gateway's end of a wire: the fake `struct transport`, in place of net/. */
#include "world.h"

#define SILENCE_DEADLINE_US (60 * SECOND_US)

static struct wire *wire_of(struct transport *transport)
{
    return CONTAINER_OF(transport, struct wire, transport);
}

static void write_out(struct wire *self, struct buffer bytes)
{
    trace_bytes(bytes.data, bytes.length);
    self->unacknowledged += bytes.length;
    wire_send_down(self,
                   (struct packet){PACKET_DATA, .bytes = bytes, .era = self->world->era,
                                   .excluded = turn_excludes(&self->world->turn, self->person)});
}

static void flush(struct transport *transport)
{
    struct wire *self = wire_of(transport);
    if (!self->world->host.is_serving)
        return;
    for (char *text; self->is_channel && (text = channel_take_output(&self->channel));)
        write_out(self, (struct buffer){(uint8_t *)text, strlen(text), strlen(text) + 1});

    while (self->viewer && viewer_has_output(self->viewer) &&
           self->unacknowledged < self->buffer_size) {
        static uint8_t scratch[64 * KIB];
        struct buffer bytes = {0};
        buffer_put(
            &bytes, scratch,
            viewer_take_output(self->viewer, scratch, MIN(sizeof scratch, self->buffer_size / 2)));
        write_out(self, bytes);
    }
    self->wants_to_write |= self->viewer && viewer_has_output(self->viewer);
}

static void on_writable(void *context)
{
    struct wire *self = context;
    self->wants_to_write = false;
    flush(&self->transport);
    if (!self->wants_to_write && !self->is_closing)
        viewer_serve(self->viewer);
}

void socket_on_acknowledged(struct wire *self, size_t length)
{
    self->unacknowledged -= length;
    if (self->is_open && self->wants_to_write && !self->writable.due_us)
        task_start(&self->writable, self->latency_us);
}

static void close_soon(struct transport *transport, enum close_code code, const char *reason)
{
    struct wire *self = wire_of(transport);
    if (!self->world->host.is_serving)
        return;
    trace("the gateway closes the %s of person %d: %d, %s", self->is_channel ? "channel" : "viewer",
          self->person, code, reason);
    viewers_check_close(self, code);
    self->is_closing = true;
    flush(transport);
    wire_send_down(self, (struct packet){PACKET_CLOSE, .code = code});
    task_start(&self->deadline, dice_duration_us(100, 2 * SECOND_US));
}

static size_t unacknowledged(struct transport *transport)
{
    return wire_of(transport)->unacknowledged;
}

static void ping(struct transport *transport)
{
    wire_send_down(wire_of(transport), (struct packet){.type = PACKET_PING});
}

void socket_free(struct wire *self)
{
    if (!self->is_open)
        return;
    self->is_closing = true;
    if (self->is_channel)
        channel_destroy(&self->channel);
    else
        viewer_free(self->viewer);
    self->viewer = NULL;
    self->is_open = false;
    task_stop(&self->writable);
    task_stop(&self->deadline);
    wire_send_down(self, (struct packet){.type = PACKET_CLOSE});
}

/* Ends a connection that was closed, and closes one that is silent, as net/ does. */
static void on_deadline(void *context)
{
    struct wire *self = context;
    if (self->is_closing)
        socket_free(self);
    else if (self->is_channel)
        channel_close(&self->channel, CLOSE_TOO_SLOW, "viewer too slow");
    else
        viewer_close(self->viewer, CLOSE_TOO_SLOW, "viewer too slow");
}

void socket_on_cut(struct wire *self)
{
    if (self->is_open && !self->is_closing)
        task_start(&self->deadline, SILENCE_DEADLINE_US);
}

static bool open_viewer(struct wire *self, struct stream *stream, const char *ticket)
{
    struct credentials credentials = {.key = *ticket ? NULL : self->key->text,
                                      .ticket = *ticket ? ticket : NULL};
    struct admission admission = stream_admit(stream, &credentials);
    if (admission.verdict != ADMITTED) {
        if (!*ticket)
            viewers_check_close(self, verdict_close_code(admission.verdict));
        return false;
    }
    viewers_check_admitted(self);
    struct peer peer = {0};
    snprintf(peer.address, sizeof peer.address, "192.0.2.%d", self->person);
    peer.source.peer = source_network(peer.address);
    self->viewer = stream_add_viewer(stream, &self->transport, &admission, &peer);
    task_start(&self->writable, 0);
    return true;
}

static void open_socket(struct wire *self, const char *ticket)
{
    struct host *host = &self->world->host;
    self->opened = self->in_date = moment_now();
    if (host->is_serving && self->is_channel)
        channel_init(&self->channel, &host->gateway.api.channels, &self->transport);
    self->is_open =
        host->is_serving && (self->is_channel || open_viewer(self, host->gateway.stream, ticket));
    if (!self->is_open)
        wire_send_down(self, (struct packet){.type = PACKET_CLOSE});
}

static void read_data(struct wire *self, const struct packet *packet)
{
    self->world->reading = self;
    self->meaning = packet->meaning;
    turn_on_packet(&self->world->turn, self);
    if (self->is_channel) {
        bool was_admitted = channel_is_admitted(&self->channel);
        channel_receive(&self->channel, packet->bytes.data, packet->bytes.length);
        if (!was_admitted && channel_is_admitted(&self->channel))
            viewers_check_admitted(self);
    } else {
        stream_receive(self->world->host.gateway.stream, self->viewer, packet->bytes.data,
                       packet->bytes.length);
    }
    self->world->reading = NULL;
}

void socket_receive(struct wire *self, struct packet *packet)
{
    if (packet->type == PACKET_OPEN)
        open_socket(self, buffer_text(&packet->bytes));
    if (!self->is_open)
        return;
    self->transport.heard_at_us = clock_now_us();
    if (packet->type == PACKET_CLOSE)
        socket_free(self);
    else if (packet->type == PACKET_DATA && !self->is_closing)
        read_data(self, packet);
}

void socket_init(struct wire *self)
{
    self->transport = (struct transport){flush, close_soon, unacknowledged, ping, 0};
    self->buffer_size = (4 * KIB) << dice_between(0, 6);
    task_init(&self->writable, IN_SANDBOX, on_writable, self);
    task_init(&self->deadline, IN_SANDBOX, on_deadline, self);
}
