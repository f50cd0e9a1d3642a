/* net/websocket.h: the two WebSockets: a viewer's RFB bytes, and our page's channel. */
#pragma once

#include "api/channel.h"
#include "net/connection.h"

struct websocket {
    struct connection *connection;
    struct transport transport; /* all zero until it is established */
    enum close_code close_code; /* 0 until it is to be closed */
    char close_reason[124];     /* what a close frame holds */

    struct admission admission; /* from the upgrade until it is established, within one turn */
    struct viewer *viewer;

    bool is_channel;
    struct channel channel;
    struct buffer message; /* arrives in fragments */
};

/* Decides on an upgrade. NULL if it refuses, and then it has written the response. */
struct websocket *websocket_accept(struct connection *connection, const char *upgrade);
void websocket_free(struct websocket *self);

void websocket_on_established(struct websocket *self);
void websocket_on_receive(struct websocket *self, const uint8_t *bytes, size_t length);
void websocket_on_pong(struct websocket *self);

/* The result is the libwebsockets callback's. */
int websocket_on_writable(struct websocket *self);

/* Pings, or closes a peer that has been silent for too long. */
void websocket_keep_alive(struct websocket *self, uint64_t now_us);
