/* net/connection.h: one socket of libwebsockets: HTTP at first, perhaps a WebSocket later. */
#pragma once

#include <libwebsockets.h>

#include "net/linger.h"
#include "stream/transport.h"
#include "util/url.h"

/* 4.0 is the oldest whose source we have read, and that tests/release/ tries. */
#if LWS_LIBRARY_VERSION_MAJOR < 4
#error "Porthole needs libwebsockets 4.0 or newer. `make dist` brings its own."
#endif
#if !defined(LWS_WITH_SERVER) || !defined(LWS_WITH_TLS) || defined(LWS_WITH_MBEDTLS) ||            \
    !defined(LWS_ROLE_WS) || !defined(LWS_ROLE_RAW_FILE) ||                                        \
    !defined(LWS_WITH_HTTP_UNCOMMON_HEADERS) || !defined(LWS_WITH_CUSTOM_HEADERS)
#error "Porthole needs a libwebsockets with its server, OpenSSL, ws, raw files and all headers."
#endif

#define CONNECTION_PROTOCOL "binary" /* the WebSocket subprotocol, as noVNC names it */

struct connection;

/* Why a connection that has shown no key is closed. */
enum connection_end {
    CONNECTION_TIMED_OUT,
    CONNECTION_PUSHED_OUT,
    CONNECTION_GIVEN_UP, /* by libwebsockets, which cannot parse the request or saw its end */
};

/* May write a last response, just before a pending connection is closed. */
typedef void connection_end_callback(struct connection *connection, enum connection_end cause);

/* All the connections of one port. */
struct connections {
    struct loop *loop;
    bool uses_tls;
    connection_end_callback *before_end;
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
    struct lws *tripwire;   /* while it is pending; see connection_on_tripwire */
    uint64_t answered_size; /* the bytes that had arrived when the last response was written */
    struct peer peer;
    struct timer deadline; /* drops the connection */
    bool dropped;
    bool is_upgraded; /* libwebsockets has finished the handshake of a WebSocket */
    bool is_finished; /* it is being closed in good order */
    int linger_fd;    /* a copy of the socket from then on; or -1 */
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

void connections_init(struct connections *self, struct loop *loop, bool uses_tls,
                      connection_end_callback *before_end);

/* Frees what the connections share. Call it only once every connection has been freed. */
void connections_destroy(struct connections *self);

/* Hands a socket to libwebsockets, as a pending connection. Takes `fd`. */
void connections_adopt(struct connections *self, struct lws_vhost *vhost, int fd,
                       const struct endpoint *peer);

/* Drops the oldest pending connection of the peer that has the most. There must be one. */
void connections_push_out(struct connections *self);

/*
 * Call it when a connection's tripwire closes. libwebsockets shuts a socket whose request it cannot
 * parse before it tells us, but it closes the socket's children first. The tripwire is such a
 * child, an idle descriptor, and its close is our moment to answer.
 */
void connection_on_tripwire(struct connection *self);

/* About how many bytes of the present request have arrived. 0 if the kernel does not tell. */
uint64_t connection_request_size(const struct connection *self);

/* Whether the client may be waiting for an HTTP response, and one can still be written. */
bool connection_owes_answer(const struct connection *self);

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

/* Parks the connection afresh, so that `on_ready` is called with `context` after each arming. */
void connection_take_over(struct connection *self, loop_callback *on_ready, void *context);

/* Has a connection that was taken over call back once, when it is ready for these or broken. */
void connection_arm(struct connection *self, uint32_t epoll_events);
void connection_unpark(struct connection *self);

/* Ends the connection's pending state and its deadline, once it has shown a key or a token. */
void connection_settle(struct connection *self);
