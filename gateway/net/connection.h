/* net/connection.h: one accepted socket in libwebsockets' hands: HTTP first, perhaps a WebSocket.
 */
#pragma once

#include <libwebsockets.h>

#include "net/server.h"

struct connection {
    struct server *server;
    struct lws *wsi;
    char address[64];
    struct timer deadline; /* drops it */
    bool dropped;
    TAILQ_ENTRY(connection) entry;

    bool response_pending; /* libwebsockets still holds part of an HTTP response */

    /* A WebSocket. */
    enum role role;
    struct viewer *viewer;
    struct transport transport;
    uint64_t heard_at_us;
    enum close_code close_code; /* 0 until it is to be closed */
    char close_reason[124];     /* what a close frame holds */
};

/* Takes `fd`. */
void connection_adopt(struct server *server, int fd, const struct endpoint *peer);

/* libwebsockets is done with it. */
void connection_free(struct connection *self);

/* Hangs up without a word, after the callback that is running has returned. */
void connection_drop(struct connection *self);

/* It is dropped unless a whole request arrives in time. */
void connection_await_request(struct connection *self);
