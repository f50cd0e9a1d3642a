/*
 * api/mcp/mcp.h: the MCP endpoint, for both eras of the protocol. It keeps nothing of a client
 * between requests. A legacy client gets a session id, which is not stored: it only tells whose
 * request a cancellation means.
 *
 * A request is a call of the API, with a route that is not in the API's table. So tokens, bodies,
 * waiting and large answers are handled as for any other.
 */
#pragma once

#include "api/mcp/request.h"
#include "api/mcp/tool.h"

#define MCP_PATH "/mcp"

struct mcp {
    struct api *api;
    struct named_bridge *bridges; /* those that have been asked for */
    struct last_look agents_look;
    struct last_look apps_look;
};

void mcp_init(struct mcp *self, struct api *api);

/* Kills the bridged servers. Every request must have been freed. */
void mcp_destroy(struct mcp *self);

/*
 * As api_begin, for MCP_PATH or a path under it. It takes the headers' values. Free the request
 * after the call has been ended.
 */
struct mcp_request *mcp_begin(struct mcp *self, struct api_call *call, const char *method,
                              const char *path, const char *authorization,
                              struct mcp_headers headers);

/* Ends the work of an answered request, and turns an error of the API into one of JSON-RPC. */
void mcp_request_finish(struct mcp_request *request);

/* Does nothing to NULL. */
void mcp_request_free(struct mcp_request *request);
