#include "stream/viewer.h"

#include <stdio.h>
#include <stdlib.h>

#include "rfb/messages.h"
#include "stream/stream.h"
#include "util/clock.h"
#include "util/log.h"

#define HANDSHAKE_DEADLINE_US (10 * SECOND_US)
#define STALL_DEADLINE_US (30 * SECOND_US) /* without reading one byte of what waits */
#define MAX_BACKLOG (512 * KIB) /* of replies to a viewer that asks and asks and does not read */

static void flush(struct viewer *self)
{
    self->transport->flush(self->transport);
    if (self->state == VIEWER_WATCHING && viewer_has_output(self) &&
        !timer_is_running(&self->deadline))
        timer_start(&self->deadline, STALL_DEADLINE_US);
}

static void on_feed_output(struct feed *feed)
{
    struct viewer *self = CONTAINER_OF(feed, struct viewer, feed);
    if (feed->cannot_resize)
        viewer_close(self, CLOSE_UNSUPPORTED,
                     "the screen changed size, and this viewer does not offer DesktopSize");
    else
        flush(self);
}

static void on_deadline(void *context)
{
    struct viewer *self = context;
    if (self->state == VIEWER_GREETING)
        viewer_close(self, CLOSE_POLICY, "the RFB handshake took too long");
    else
        viewer_close(self, CLOSE_TOO_SLOW, "viewer too slow");
}

struct viewer *viewer_new(struct stream *stream, struct transport *transport, enum role role,
                          const char *address)
{
    struct viewer *self = must_calloc(1, sizeof *self);
    *self = (struct viewer){
        .stream = stream, .transport = transport, .id = ++stream->last_viewer_id, .role = role};
    snprintf(self->address, sizeof self->address, "%s", address);
    feed_init(&self->feed, on_feed_output);
    rfb_handshake_init(&self->handshake, delivery_message(&self->feed.delivery));
    timer_init(&self->deadline, stream->loop, on_deadline, self);
    timer_start(&self->deadline, HANDSHAKE_DEADLINE_US);
    TAILQ_INSERT_TAIL(&stream->viewers, self, entry);
    return self;
}

static void join(struct viewer *self)
{
    self->state = VIEWER_WATCHING;
    timer_stop(&self->deadline);
    self->feed.screen = stream_screen(self->stream);
    rfb_write_server_init(delivery_message(&self->feed.delivery), self->feed.screen.x2,
                          self->feed.screen.y2, "Porthole");
    broadcast_add(&self->stream->broadcast, &self->feed);
    log_info("viewer %u joined from %s, to %s", self->id, self->address, role_name(self->role));
}

static void leave(struct viewer *self, const char *reason)
{
    if (self->state == VIEWER_CLOSED)
        return;
    if (self->state == VIEWER_WATCHING) {
        stream_release_input(self->stream, self);
        broadcast_remove(&self->stream->broadcast, &self->feed);
        delivery_clear(&self->feed.delivery);
        log_info("viewer %u left: %s", self->id, reason);
    }
    self->state = VIEWER_CLOSED;
    timer_stop(&self->deadline);
    TAILQ_REMOVE(&self->stream->viewers, self, entry);
}

void viewer_close(struct viewer *self, enum close_code code, const char *reason)
{
    if (self->state == VIEWER_CLOSED)
        return;
    leave(self, reason);
    self->transport->close(self->transport, code, reason);
}

void viewer_free(struct viewer *self)
{
    leave(self, "it hung up");
    feed_destroy(&self->feed);
    free(self);
}

static void read_handshake(struct viewer *self, struct rfb_input *input)
{
    struct error error;
    switch (rfb_handshake_read(&self->handshake, input, delivery_message(&self->feed.delivery),
                               &error)) {
    case RFB_HANDSHAKE_NOT_YET:
        break;
    case RFB_HANDSHAKE_DONE:
        join(self);
        break;
    case RFB_HANDSHAKE_FAILED:
        viewer_close(self, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

static void read_message(struct viewer *self, struct rfb_input *input, uint64_t now_us)
{
    struct rfb_message message;
    struct error error;
    switch (rfb_parser_read(&self->parser, input, &message, &error)) {
    case RFB_PARSER_NOT_YET:
        break;
    case RFB_PARSER_MESSAGE:
        wishes_on_message(&self->feed.wishes, &message, &self->feed.delivery, now_us);
        if (delivery_backlog(&self->feed.delivery) > MAX_BACKLOG)
            viewer_close(self, CLOSE_TOO_SLOW, "viewer too slow");
        else if (message.type == RFB_KEY_EVENT || message.type == RFB_POINTER_EVENT)
            stream_take_input(self->stream, self, &message);
        break;
    case RFB_PARSER_FAILED:
        viewer_close(self, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

void viewer_receive(struct viewer *self, const uint8_t *bytes, size_t length)
{
    struct rfb_input input = {bytes, length};
    uint64_t now_us = clock_now_us();
    if (self->state == VIEWER_GREETING)
        read_handshake(self, &input);
    while (self->state == VIEWER_WATCHING && input.length > 0)
        read_message(self, &input, now_us);
    if (self->state == VIEWER_CLOSED)
        return;

    stream_send_input(self->stream);
    flush(self);
    viewer_on_drained(self);
}

size_t viewer_take_output(struct viewer *self, uint8_t *out, size_t capacity)
{
    size_t count = outbox_take(&self->feed.delivery.outbox, out, capacity);
    if (self->state == VIEWER_WATCHING && timer_is_running(&self->deadline)) {
        if (viewer_has_output(self))
            timer_start(&self->deadline, STALL_DEADLINE_US);
        else
            timer_stop(&self->deadline);
    }
    return count;
}

bool viewer_has_output(const struct viewer *self)
{
    return !outbox_is_empty(&self->feed.delivery.outbox);
}

void viewer_on_drained(struct viewer *self)
{
    if (self->state == VIEWER_WATCHING)
        broadcast_serve(&self->stream->broadcast, &self->feed);
}
