/*
 * net/rest.h: the API over HTTP: reads a request's body, and holds it until it has an answer.
 *
 * Each connection carries one such request and then closes. libwebsockets 4.1 loses its place when
 * a body, or a held response, is followed by another request.
 */
#pragma once

#include "net/connection.h"
#include "net/site.h"

/*
 * Begins a call to the API, and sets the connection's `request`. The route is what follows
 * API_PREFIX, or else the whole path.
 */
void rest_begin(struct site *site, struct connection *connection, const char *path);

/*
 * As rest_begin, for a page of a permitted origin that moves files. It has a path and a header of
 * its own, since a proxy may keep the API out, or use Authorization for itself.
 */
void rest_begin_for_page(struct site *site, struct connection *connection, const char *path);

/* As rest_begin, for a message of MCP. */
void rest_begin_mcp(struct site *site, struct connection *connection, const char *path);

#define REPLAY_PATH "/replay"

/* Begins a request for a file of the recording that a link opens. */
void rest_begin_for_replay(struct site *site, struct connection *connection, const char *path);
