/* net/rfb_socket.h: the WebSocket that carries a viewer's RFB bytes. */
#pragma once

#include "net/site.h"
#include "net/websocket.h"

/* Accepts an upgrade by the key or the ticket in its query, or writes a refusal and gives NULL. */
struct websocket *rfb_socket_accept(struct site *site, struct connection *connection);

/* Whether the query names a key, right or wrong. */
bool rfb_socket_has_key(const struct connection *connection);
