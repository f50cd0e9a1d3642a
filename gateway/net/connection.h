/* net/connection.h: one accepted socket in libwebsockets' hands: HTTP first, perhaps a WebSocket.
 */
#pragma once

#include <libwebsockets.h>

#include "net/server.h"

/* Those that have shown no key or token yet. A new one pushes the oldest out. */
enum {
    CONNECTION_MAX_PENDING = 512
};

struct connection {
    struct server *server;
    struct lws *wsi;
    struct peer peer;
    struct timer deadline; /* drops it */
    bool dropped;
    int linger_fd; /* a copy of the socket, once it is being closed in good order; or -1 */
    bool is_pending;
    TAILQ_ENTRY(connection) entry;
    TAILQ_ENTRY(connection) pending_entry;

    bool is_head;          /* the request's method is HEAD */
    bool is_last_request;  /* it closes after the response */
    bool response_pending; /* one is written, and may not have left yet */
    struct watch parked;   /* a copy of the socket, while libwebsockets is kept off it */
    struct rest *rest;
    struct websocket *websocket;
};

/* Takes `fd`. */
void connection_adopt(struct server *server, int fd, const struct endpoint *peer);

/* libwebsockets is done with it. */
void connection_free(struct connection *self);

/* Hangs up without a word, after the callback that is running has returned. */
void connection_drop(struct connection *self);

/* Closes it in good order. The result is for the libwebsockets callback to return. */
int connection_finish(struct connection *self);

/* It is dropped unless a whole request arrives in time. */
void connection_await_request(struct connection *self);

/*
 * While an HTTP response is held or only partly sent, libwebsockets spins on any input or hang-up.
 * So for that time it does not read, and we watch for `epoll_events` ourselves. Without a spare
 * descriptor to do so, the connection is dropped.
 */
void connection_park(struct connection *self, uint32_t epoll_events, loop_callback *on_ready);
void connection_unpark(struct connection *self);

/* It has shown its right to stay. */
void connection_settle(struct connection *self);
