/*
 * x11/core/relay.h: stands between XCB and the server's socket, so that XCB never waits for X.
 *
 * XCB waits whenever the socket takes no more, and for the rest of a reply that it has begun to
 * read. So its descriptor is swapped for one end of a socket pair. At the other end the relay takes
 * every request at once, and passes on only whole replies and events.
 *
 * The event loop moves the bytes itself. A thread steps in only while the loop cannot: when XCB
 * writes outside a flush, when a reply is larger than the pair holds, and while no loop attends.
 */
#pragma once

#include <pthread.h>
#include <xcb/xcb.h>

#include "util/buffer.h"
#include "util/error.h"

struct x11_relay {
    xcb_connection_t *xcb; /* NULL unless the relay runs */
    pthread_t thread;
    int epoll_fd; /* the thread's */

    pthread_mutex_t lock; /* guards what follows */
    struct x11_relay_end {
        int fd;
        uint32_t events;      /* that the thread waits for */
        struct buffer output; /* what the other end has sent */
        size_t ready;         /* how much of that may be written, */
        size_t written;       /* and how much has been */
    } server, client;
    uint64_t taken; /* of all that XCB has ever written */
    bool is_attended;
    bool is_flushing;
    bool has_ended;
};

/* Starts to relay for a connection that has made no request yet. */
bool x11_relay_init(struct x11_relay *self, xcb_connection_t *xcb, struct error *error);

/* Hangs up on the server, and drops what it has not taken. */
void x11_relay_destroy(struct x11_relay *self);

/*
 * Sets whether the caller watches `server.fd` and calls x11_relay_receive. While it does, nothing
 * may wait for a reply.
 */
void x11_relay_attend(struct x11_relay *self, bool is_attended);

/* Passes to XCB what the server has sent. */
void x11_relay_receive(struct x11_relay *self);

/* Flushes XCB, and sends the server as much as it takes. The rest follows by itself. */
void x11_relay_flush(struct x11_relay *self);

/* How many bytes XCB has written that the server's socket has had no room for. */
size_t x11_relay_backlog(struct x11_relay *self);
