/* net/websocket.h: a viewer's RFB bytes over a WebSocket. */
#pragma once

#include "net/connection.h"

/* Decides on an upgrade. If it refuses, it has written the response. */
bool websocket_accept(struct connection *self, const char *upgrade);

void websocket_on_established(struct connection *self);
void websocket_on_receive(struct connection *self, const uint8_t *bytes, size_t length);
void websocket_on_pong(struct connection *self);

/* The result is the libwebsockets callback's. */
int websocket_on_writable(struct connection *self);

/* Pings, or closes a peer that has been silent for too long. Does nothing to plain HTTP. */
void websocket_keep_alive(struct connection *self, uint64_t now_us);
