/* net/rfb_socket.h: the WebSocket that carries a viewer's RFB bytes. */
#pragma once

#include "net/site.h"
#include "net/websocket.h"

/* Checks the key or the ticket in the query. NULL if it refuses, and has written the response. */
struct websocket *rfb_socket_accept(struct site *site, struct connection *connection);
