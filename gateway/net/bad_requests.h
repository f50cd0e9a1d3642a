/*
 * net/bad_requests.h: answers for the requests that libwebsockets would hang up on, or would refuse
 * with a page that names no cause.
 */
#pragma once

#include "net/connection.h"

/* Makes libwebsockets hand over what is not HTTP, and keeps it from writing pages of its own. */
void bad_requests_configure(struct lws_context_creation_info *info, bool uses_tls);

/* Checks a head that libwebsockets has parsed. Writes a refusal and returns false if it is bad. */
bool bad_requests_check_head(struct connection *connection);

/* The same for the handshake of a WebSocket. */
bool bad_requests_check_upgrade(struct connection *connection);

/* Refuses what begins with `bytes`, which is CONNECT or no method that libwebsockets knows. */
void bad_requests_refuse_method(struct connection *connection, const uint8_t *bytes, size_t length);

/* Says why a pending connection is about to be closed, if a request on it has had no answer. */
void bad_requests_explain_close(struct connection *connection, enum connection_end cause);
