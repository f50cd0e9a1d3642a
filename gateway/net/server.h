/* net/server.h: the event loop, and the port that serves HTTP and WebSockets. */
#pragma once

#include "net/listener.h"
#include "net/origins.h"
#include "stream/stream.h"

enum {
    SERVER_SLICE_SIZE = 64 * 1024
}; /* the most that is handed to libwebsockets at once */

struct server_settings {
    struct endpoint listen;
    struct origins origins; /* its public_url may be all zero */
};

struct server {
    struct loop *loop;
    struct stream *stream;
    struct origins origins;
    struct listener listener;

    struct lws_context *context;
    struct lws_vhost *vhost;
    TAILQ_HEAD(, connection) connections;
    struct timer keep_alive;
    uint8_t *slice; /* SERVER_SLICE_SIZE bytes, after libwebsockets' room for a header */
};

bool server_init(struct server *self, struct loop *loop, struct stream *stream,
                 const struct server_settings *settings, struct error *error);

/* Takes a moment to let viewers that were closed hear why. */
void server_destroy(struct server *self);

/* Waits for something to happen, on a socket or in the loop, and handles it. */
void server_turn(struct server *self);

/* Writes the link that opens the page with this key, or with none for NULL. */
void server_put_link(const struct server *self, const char *key, struct buffer *out);
