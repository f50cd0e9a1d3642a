#include "net/native.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SLICE_SIZE = 64 * 1024,
    MAX_WRITES_AT_ONCE = 8, /* then the other viewers get their turn */
    READ_SIZE = 4096,
    DEAD_PEER_MS = 60000, /* RFB has no ping, so TCP's own keep-alive stands in */
};

struct native_connection {
    struct native *owner;
    struct transport transport;
    struct viewer *viewer;
    struct watch watch;
    struct buffer unsent;
    size_t unsent_start;
    bool awaits_room;
    struct timer hang_up;
    TAILQ_ENTRY(native_connection) entry;
};

static void hang_up(void *context)
{
    struct native_connection *self = context;
    viewer_free(self->viewer);
    timer_stop(&self->hang_up);
    watch_stop(&self->watch);
    close(self->watch.fd);
    buffer_destroy(&self->unsent);
    TAILQ_REMOVE(&self->owner->connections, self, entry);
    free(self);
}

/* Writes the next slice of the viewer's output. False if the socket is full or broken. */
static bool write_slice(struct native_connection *self)
{
    struct buffer *unsent = &self->unsent;
    if (unsent->length == 0)
        unsent->length =
            viewer_take_output(self->viewer, buffer_reserve(unsent, SLICE_SIZE), SLICE_SIZE);
    ssize_t written = send(self->watch.fd, unsent->data + self->unsent_start,
                           unsent->length - self->unsent_start, MSG_NOSIGNAL);
    if (written < 0 && errno != EAGAIN)
        timer_start(&self->hang_up, 0);
    self->unsent_start += (size_t)MAX(written, 0);
    if (self->unsent_start < unsent->length)
        return false;
    unsent->length = self->unsent_start = 0;
    return true;
}

static bool has_output(const struct native_connection *self)
{
    return self->unsent.length > 0 || viewer_has_output(self->viewer);
}

static void flush(struct transport *transport)
{
    struct native_connection *self = CONTAINER_OF(transport, struct native_connection, transport);
    for (int i = 0; i < MAX_WRITES_AT_ONCE && has_output(self) && write_slice(self);)
        i++;
    if (self->awaits_room != has_output(self)) {
        self->awaits_room = !self->awaits_room;
        watch_set_events(&self->watch, self->awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
    }
}

/* Flushes, and hangs up soon. Plain RFB has no way to give a reason once a viewer has joined. */
static void close_soon(struct transport *transport, enum close_code code, const char *reason)
{
    (void)code, (void)reason;
    struct native_connection *self = CONTAINER_OF(transport, struct native_connection, transport);
    flush(transport);
    timer_start(&self->hang_up, 0);
}

static size_t unacknowledged(struct transport *transport)
{
    const struct native_connection *self =
        CONTAINER_OF(transport, struct native_connection, transport);
    return socket_unacknowledged(self->watch.fd) + self->unsent.length - self->unsent_start;
}

static void on_ready(void *context)
{
    struct native_connection *self = context;
    uint8_t bytes[READ_SIZE];
    ssize_t count = recv(self->watch.fd, bytes, sizeof bytes, 0);
    if (count > 0) {
        stream_receive(self->owner->stream, self->viewer, bytes, (size_t)count);
    } else if (count == 0 || errno != EAGAIN) {
        hang_up(self);
    } else {
        flush(&self->transport);
        viewer_serve(self->viewer);
    }
}

static void on_accept(void *context, int fd, const struct endpoint *endpoint)
{
    struct native *owner = context;
    struct native_connection *self = must_calloc(1, sizeof *self);
    *self = (struct native_connection){
        .owner = owner,
        .transport = {.flush = flush, .close = close_soon, .unacknowledged = unacknowledged}};
    TAILQ_INSERT_TAIL(&owner->connections, self, entry);
    socket_detect_dead_peer(fd, DEAD_PEER_MS);
    watch_start(&self->watch, owner->loop, fd, on_ready, self);
    timer_init(&self->hang_up, owner->loop, hang_up, self);

    struct peer peer = {.source.peer = source_network(endpoint->host)};
    snprintf(peer.address, sizeof peer.address, "%.63s", endpoint->host);
    struct admission admission =
        stream_admit(owner->stream, &(struct credentials){.may_use_password = true});
    self->viewer = stream_add_viewer(owner->stream, &self->transport, &admission, &peer);
    viewer_mark_native(self->viewer);
    flush(&self->transport);
}

bool native_init(struct native *self, struct loop *loop, struct stream *stream,
                 const struct endpoint *endpoint, struct error *error)
{
    *self = (struct native){.loop = loop, .stream = stream};
    TAILQ_INIT(&self->connections);
    return listener_init(&self->listener, loop, endpoint, on_accept, self, error);
}

void native_destroy(struct native *self)
{
    listener_destroy(&self->listener);
    for (struct native_connection *connection = TAILQ_FIRST(&self->connections), *next; connection;
         connection = next) {
        next = TAILQ_NEXT(connection, entry);
        hang_up(connection);
    }
}
