#include "x11/core/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    PACKET_HEAD_SIZE = 32, /* all of an error or a core event */
    PACKET_REPLY = 1,
};

/* Ends the relaying. XCB sees that as the server's hanging up, and it wakes the thread. */
static void end(struct x11_relay *self)
{
    self->has_ended = true;
    shutdown(self->client.fd, SHUT_RDWR);
}

/* Reads from one end for the other, and returns how many bytes that was. */
static size_t take(struct x11_relay *self, const struct x11_relay_end *from,
                   struct x11_relay_end *to)
{
    ssize_t count = recv(from->fd, buffer_reserve(&to->output, READ_SIZE), READ_SIZE, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        end(self);
    to->output.length += (size_t)MAX(count, 0);
    return (size_t)MAX(count, 0);
}

static bool has_output(const struct x11_relay_end *end)
{
    return end->written < end->ready;
}

/* Once half of the output has been written, moves the rest to the front. */
static void compact(struct x11_relay_end *end)
{
    size_t left = end->output.length - end->written;
    if (left > end->written)
        return;
    memmove(end->output.data, end->output.data + end->written, left);
    end->output.length = left;
    end->ready -= end->written;
    end->written = 0;
    if (left == 0 && end->output.capacity > 2 * (size_t)READ_SIZE)
        buffer_destroy(&end->output);
}

static void give(struct x11_relay *self, struct x11_relay_end *to)
{
    if (!has_output(to))
        return;
    ssize_t count = send(to->fd, to->output.data + to->written, to->ready - to->written,
                         MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN)
        end(self);
    to->written += (size_t)MAX(count, 0);
    compact(to);
}

static void take_requests(struct x11_relay *self)
{
    self->taken += take(self, &self->client, &self->server);
    self->server.ready = self->server.output.length;
}

static size_t packet_size(const uint8_t *head)
{
    xcb_generic_reply_t packet;
    memcpy(&packet, head, sizeof packet);
    bool has_body =
        packet.response_type == PACKET_REPLY || (packet.response_type & 0x7f) == XCB_GE_GENERIC;
    return PACKET_HEAD_SIZE + (has_body ? 4 * (size_t)packet.length : 0);
}

/* Reads from the server, unless XCB has yet to take what was read before. */
static void take_packets(struct x11_relay *self)
{
    struct x11_relay_end *client = &self->client;
    while (!has_output(client) && take(self, &self->server, client) > 0) {
        const struct buffer *bytes = &client->output;
        while (bytes->length - client->ready >= PACKET_HEAD_SIZE &&
               bytes->length - client->ready >= packet_size(bytes->data + client->ready))
            client->ready += packet_size(bytes->data + client->ready);
    }
}

static void wait_for(const struct x11_relay *self, struct x11_relay_end *end, bool reads)
{
    struct epoll_event event = {.events = (reads ? EPOLLIN : 0) | (has_output(end) ? EPOLLOUT : 0)};
    if (event.events != end->events)
        epoll_ctl(self->epoll_fd, EPOLL_CTL_MOD, end->fd, &event);
    end->events = event.events;
}

/* Writes what the two ends take, leaves the rest to the thread, and unlocks. */
static void give_and_unlock(struct x11_relay *self)
{
    give(self, &self->server);
    give(self, &self->client);
    wait_for(self, &self->server, !self->is_attended && !has_output(&self->client));
    wait_for(self, &self->client, !self->is_flushing);
    pthread_mutex_unlock(&self->lock);
}

static void *run(void *context)
{
    struct x11_relay *self = context;
    for (bool has_ended = false; !has_ended;) {
        struct epoll_event event = {0};
        epoll_wait(self->epoll_fd, &event, 1, -1);
        pthread_mutex_lock(&self->lock);
        if (event.events & (EPOLLHUP | EPOLLERR))
            end(self);
        take_requests(self);
        if (!self->is_attended)
            take_packets(self);
        has_ended = self->has_ended;
        give_and_unlock(self);
    }
    return NULL;
}

static void close_descriptors(const struct x11_relay *self)
{
    close(self->server.fd);
    close(self->client.fd);
    close(self->epoll_fd);
}

static bool add_end(const struct x11_relay *self, struct x11_relay_end *end)
{
    end->events = EPOLLIN;
    return epoll_ctl(self->epoll_fd, EPOLL_CTL_ADD, end->fd,
                     &(struct epoll_event){.events = end->events}) == 0;
}

bool x11_relay_init(struct x11_relay *self, xcb_connection_t *xcb, struct error *error)
{
    int xcb_fd = xcb_get_file_descriptor(xcb);
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair) < 0)
        return error_set(error, "cannot make a socket pair: %s", strerror(errno));
    *self = (struct x11_relay){.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .server.fd = fcntl(xcb_fd, F_DUPFD_CLOEXEC, 0),
                               .client.fd = pair[0],
                               .taken = xcb_total_written(xcb)};
    bool is_wired = add_end(self, &self->server) && add_end(self, &self->client) &&
                    dup3(pair[1], xcb_fd, O_CLOEXEC) >= 0;
    close(pair[1]);
    if (is_wired && pthread_create(&self->thread, NULL, run, self) == 0) {
        self->xcb = xcb;
        return true;
    }
    close_descriptors(self);
    return error_set(error, "no descriptor or thread is left for the connection");
}

void x11_relay_destroy(struct x11_relay *self)
{
    shutdown(self->client.fd, SHUT_RDWR);
    pthread_join(self->thread, NULL);
    close_descriptors(self);
    buffer_destroy(&self->server.output);
    buffer_destroy(&self->client.output);
}

void x11_relay_attend(struct x11_relay *self, bool is_attended)
{
    pthread_mutex_lock(&self->lock);
    self->is_attended = is_attended;
    give_and_unlock(self);
}

void x11_relay_receive(struct x11_relay *self)
{
    pthread_mutex_lock(&self->lock);
    take_packets(self);
    give_and_unlock(self);
}

/* Empties the pair, and sets whether the thread is to sleep through XCB's next write. */
static void set_flushing(struct x11_relay *self, bool is_flushing)
{
    uint64_t written = xcb_total_written(self->xcb);
    pthread_mutex_lock(&self->lock);
    while (self->taken < written && !self->has_ended)
        take_requests(self);
    self->is_flushing = is_flushing;
    give_and_unlock(self);
}

void x11_relay_flush(struct x11_relay *self)
{
    set_flushing(self, true);
    xcb_flush(self->xcb); /* at most XCB's 16 kB, which the empty pair has room for */
    set_flushing(self, false);
}

size_t x11_relay_backlog(struct x11_relay *self)
{
    uint64_t written = xcb_total_written(self->xcb);
    pthread_mutex_lock(&self->lock);
    size_t in_pair = written - MIN(written, self->taken);
    size_t backlog = self->has_ended ? 0 : in_pair + self->server.ready - self->server.written;
    pthread_mutex_unlock(&self->lock);
    return backlog;
}
