/* net/server.h: the port that serves HTTP and WebSockets, and the wait at the heart of the loop. */
#pragma once

#include "net/connection.h"
#include "net/native.h"
#include "net/site.h"
#include "net/tls.h"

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
    struct server_settings settings;
    struct site site;
    struct listener listener;
    struct native native;
    struct tls tls;

    struct lws_context *context;
    struct lws_vhost *vhost;
    struct connections connections;
    struct answers answers;
    struct timer keep_alive;
    bool has_lost_connections; /* since that last fired */
};

/* Opens the ports, and tells the API the URL that its links begin with. */
bool server_init(struct server *self, struct loop *loop, struct api *api, struct stream *stream,
                 const struct display *display, const struct server_settings *settings,
                 struct error *error);

/* Closes every connection, after a moment in which answers and reasons for closing can leave. */
void server_destroy(struct server *self);

/* Waits for something to happen, on a socket or in the loop, and handles it. */
void server_turn(struct server *self);

/* How a program on this machine reaches the port. */
struct url server_local_url(const struct server *self);

/* Logs what a stranger on the network could do with these settings. */
void server_warn_of_exposure(const struct server *self);
