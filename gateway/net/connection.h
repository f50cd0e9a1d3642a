/* net/connection.h: one socket of libwebsockets: HTTP at first, perhaps a WebSocket later. */
#pragma once

#include <libwebsockets.h>

#include "net/linger.h"
#include "stream/transport.h"
#include "util/url.h"

/* All the connections of one port. */
struct connections {
    struct loop *loop;
    TAILQ_HEAD(, connection) all;
    TAILQ_HEAD(, connection) pending; /* those that have shown no key or token, the oldest first */
    unsigned pending_count;
    struct lingering lingering;
    uint8_t *write_buffer; /* CONNECTION_WRITE_SIZE bytes, after libwebsockets' room for a header */
};

enum {
    CONNECTION_WRITE_SIZE = 64 * 1024 /* the most of a stream that libwebsockets gets at once */
};

/* A request that goes on after its head: it has a body to read, or an answer to wait for. */
struct open_request {
    void (*on_body)(struct open_request *self, const uint8_t *bytes, size_t length);
    void (*free)(struct open_request *self);
};

struct connection {
    struct connections *owner;
    struct lws *wsi;
    struct peer peer;
    struct timer deadline; /* drops the connection */
    bool dropped;
    int linger_fd; /* a copy of the socket, once it is being closed in good order; or -1 */
    bool is_pending;
    unsigned newer_of_peer; /* how many pending connections its peer has opened since */
    TAILQ_ENTRY(connection) entry;
    TAILQ_ENTRY(connection) pending_entry;

    bool is_head;           /* the request's method is HEAD */
    bool is_last_request;   /* the connection closes after the response */
    bool response_promised; /* a response is being made, and is worth waiting for when we stop */
    bool response_pending;  /* a response is written, and may not have left yet */
    struct watch parked;    /* a copy of the socket, while libwebsockets is kept off it */

    const uint8_t
        *unsent; /* the part of a response's body that libwebsockets has yet to be given */
    size_t unsent_size;

    /* What an endpoint has made of it, if anything. The server frees these. */
    struct open_request *request;
    struct websocket *websocket;
};

void connections_init(struct connections *self, struct loop *loop);

/* Frees what the connections share. Call it only once every connection has been freed. */
void connections_destroy(struct connections *self);

/* Hands a socket to libwebsockets, as a pending connection. Takes `fd`. */
void connections_adopt(struct connections *self, struct lws_vhost *vhost, int fd,
                       const struct endpoint *peer);

/* The oldest pending connection of the peer that has the most. There must be one. */
struct connection *connections_find_surplus(const struct connections *self);

/* Frees a connection that libwebsockets is done with. */
void connection_free(struct connection *self);

/* Hangs up without a word, after the callback that is running has returned. */
void connection_drop(struct connection *self);

/* Closes the connection in good order. The result is for the libwebsockets callback to return. */
int connection_finish(struct connection *self);

/* Starts the time within which a whole request must arrive, or the connection is dropped. */
void connection_await_request(struct connection *self);

/*
 * Keeps libwebsockets from reading the socket, and watches for `epoll_events` in its place. It
 * would spin on any input or hang-up while an HTTP response is held or only partly sent. Without a
 * spare descriptor to watch, the connection is dropped.
 */
void connection_park(struct connection *self, uint32_t epoll_events, loop_callback *on_ready);
void connection_unpark(struct connection *self);

/* Ends the connection's pending state and its deadline, once it has shown a key or a token. */
void connection_settle(struct connection *self);
