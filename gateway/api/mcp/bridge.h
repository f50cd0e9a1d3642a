/*
 * api/mcp/bridge.h: one stdio server of --mcp-server, which all clients share.
 *
 * The bridge is that server's only client. It starts the server at the first request, greets it
 * once, and numbers the requests itself. After a crash or a hang, the next request starts it again.
 */
#pragma once

#include "api/api.h"

struct bridge;

/* A request to the server. The API is woken when it has `progress`, a `response` or a `failure`. */
struct bridge_request {
    struct bridge *bridge;
    json_t *message; /* until it is sent; NULL for one that asks for the greeting */
    json_int_t id;   /* 0 until it is sent */
    bool is_waiting;
    json_t *progress; /* NULL unless it is wanted; else the notifications' params, for the owner to
                         take */
    json_t *response;
    struct error failure;
    TAILQ_ENTRY(bridge_request) entry;
};

/* `name` and `command` outlive the bridge. */
struct bridge *bridge_new(struct api *api, const char *name, const char *command);

/* Kills the server. Free every request first. */
void bridge_free(struct bridge *self);

/*
 * Begins a request, and takes `params`, to which nothing else may refer. With no `method`, the
 * response's result is the server's greeting: its `capabilities`, `serverInfo` and `instructions`.
 * Any `progressToken` in the params is replaced with one that no other request has.
 */
struct bridge_request *bridge_ask(struct bridge *self, const char *method, json_t *params);

/*
 * Frees a request, and cancels it if it still waits. With `suspects_hang`, the server must then
 * answer a ping, or else is replaced.
 */
void bridge_request_free(struct bridge_request *self, bool suspects_hang);
