/* net/channel_socket.h: the WebSocket that carries our page's channel. */
#pragma once

#include "net/site.h"
#include "net/websocket.h"

/* Accepts every upgrade. The connection stays pending until its first message has shown a key. */
struct websocket *channel_socket_accept(struct site *site, struct connection *connection);
