/* net/websocket.h: what every WebSocket of ours does: writing, pings, and closing with a reason. */
#pragma once

#include "net/connection.h"

struct websocket;

/* What an endpoint speaks over its WebSocket. */
struct websocket_protocol {
    void (*on_open)(struct websocket *self);

    /* Takes bytes as they come, which may be part of a message. */
    void (*on_data)(struct websocket *self, const uint8_t *bytes, size_t length);

    /* Writes what waits, as far as websocket_can_write allows. Returns whether that was all. */
    bool (*flush)(struct websocket *self);

    /* Is told that the socket was full, and has now taken everything. May be NULL. */
    void (*on_drained)(struct websocket *self);

    /* Ends whatever uses the socket, which then closes the transport. */
    void (*close)(struct websocket *self, enum close_code code, const char *reason);

    /* Frees the WebSocket once its connection has gone, perhaps before it was open. */
    void (*free)(struct websocket *self);
};

/* One WebSocket. An endpoint embeds it, and sets the first two fields. */
struct websocket {
    const struct websocket_protocol *protocol;
    struct connection *connection;
    struct transport transport; /* all zero until it is open */
    enum close_code close_code; /* 0 until it is to be closed */
    char close_reason[124];     /* what a close frame holds */
};

/* Whether the socket has taken all that was written. libwebsockets keeps the rest without limit. */
bool websocket_can_write(const struct websocket *self);

/* Where to put the next frame's payload, of at most CONNECTION_WRITE_SIZE bytes. */
uint8_t *websocket_payload(const struct websocket *self);

/* Sends the first `length` bytes of the payload. Call it only if websocket_can_write allows. */
void websocket_write(struct websocket *self, size_t length, enum lws_write_protocol kind);

/* These pass on libwebsockets' callbacks. The last one's result is for that callback to return. */
void websocket_on_established(struct websocket *self);
void websocket_on_receive(struct websocket *self, const uint8_t *bytes, size_t length);
void websocket_on_pong(struct websocket *self);
int websocket_on_writable(struct websocket *self);

/* Pings the peer, or closes one that has been silent for too long. */
void websocket_keep_alive(struct websocket *self, uint64_t now_us);
