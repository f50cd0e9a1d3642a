/* net/server.h: the event loop, and the port that serves HTTP and WebSockets. */
#pragma once

#include "api/api.h"
#include "net/linger.h"
#include "net/native.h"
#include "net/origins.h"
#include "net/tls.h"

enum {
    SERVER_SLICE_SIZE = 64 * 1024
}; /* the most that is handed to libwebsockets at once */

struct server_settings {
    struct endpoint listen;
    struct origins origins;       /* its public_url may be all zero */
    const char *certificate_path; /* NULL for no TLS */
    const char *key_path;
    struct endpoint native_listen; /* with no host for none */
    bool vnc_auth;                 /* on the WebSocket; the native port always asks */
};

struct server {
    struct loop *loop;
    struct stream *stream;
    struct api *api;
    struct server_settings settings;
    struct listener listener;
    struct native native;
    struct tls tls;

    struct lws_context *context;
    struct lws_vhost *vhost;
    TAILQ_HEAD(, connection) connections;
    TAILQ_HEAD(, connection) pending; /* the oldest first */
    unsigned pending_count;
    struct lingering lingering;
    struct timer keep_alive;
    bool has_lost_connections; /* since that last fired */
    uint8_t *slice;            /* SERVER_SLICE_SIZE bytes, after libwebsockets' room for a header */
};

bool server_init(struct server *self, struct api *api, const struct server_settings *settings,
                 struct error *error);

/* Takes a moment to let answers and reasons for closing leave. */
void server_destroy(struct server *self);

/* Waits for something to happen, on a socket or in the loop, and handles it. */
void server_turn(struct server *self);

/* New connections get the files' new content. If that is bad, they go on getting the old. */
bool server_reload_tls(struct server *self, struct error *error);

/* How a program on this machine reaches the port. */
struct url server_local_url(const struct server *self);
