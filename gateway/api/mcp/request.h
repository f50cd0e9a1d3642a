/* api/mcp/request.h: one message from an MCP client, and its answer in that client's era. */
#pragma once

#include "api/api.h"
#include "api/mcp/protocol.h"

/* Clients give up after 60 s, and a model is better off with a reason than with their timeout. */
#define MCP_CALL_TIMEOUT_US (55 * SECOND_US)

/* The values of a request's headers. Each is NULL if it is absent. */
struct mcp_headers {
    char *version;
    char *method;
    char *name;
    char *session;
};

struct mcp_request {
    struct api *api;
    struct api_call *call;
    struct mcp_headers headers;
    json_t *id; /* these are set by mcp_request_read */
    char method[64];
    bool is_modern;
    bool is_cancelled;
    struct last_look *last_look; /* of its token */

    /* Set by the owner. Sends a notification ahead of the answer, or drops it; and takes it. */
    void (*notify)(struct api_call *call, json_t *notification);

    struct bridge *bridge; /* NULL for the gateway's own tools */
    struct bridge_request *bridged;
    json_t *progress_token; /* the client's, or NULL */
    uint64_t started_us;
    struct tool_call *tool_call;
};

/* Checks the message against the protocol. If it returns false, the call is answered already. */
bool mcp_request_read(struct mcp_request *self);

/* The message's `params`, or NULL. */
json_t *mcp_request_params(const struct mcp_request *self);

bool mcp_request_is(const struct mcp_request *self, const char *method);

/* Whether it is `initialize` or `server/discover`, whichever its era has. */
bool mcp_request_greets(const struct mcp_request *self);

/* These answer the call, and take the JSON. A greeting is as bridge_ask describes it. */
void mcp_answer(struct mcp_request *self, json_t *result);
void mcp_answer_greeting(struct mcp_request *self, json_t *greeting);

/* Answers with a JSON-RPC error, under the HTTP status that goes with it. Always returns false. */
bool mcp_fail(struct mcp_request *self, int code, const char *format, ...) PRINTF_LIKE(3);

/* Adds `data` to the error that the call was answered with, and takes it. */
void mcp_add_error_data(struct mcp_request *self, json_t *data);

/* Says that a request cannot be served now. A tool's call gets a result, which its model reads. */
void mcp_refuse(struct mcp_request *self, const char *text);
