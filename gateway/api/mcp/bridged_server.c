/* api/mcp/bridged_server.c: the methods of /mcp/NAME, which go on to a stdio server. */
#include <string.h>

#include "api/mcp/bridge.h"
#include "api/mcp/handlers.h"

#define RESERVED_PREFIX "io.modelcontextprotocol/"
#define PROGRESS_TIMEOUT_US (600 * SECOND_US) /* after this, progress wins a call no more time */

enum {
    MAX_TOKEN_LENGTH = 256
};

/* The others would change the server for all of its clients, or need a stream to one. */
static const char *const passed_methods[] = {
    "tools/list",     "tools/call",     "prompts/list",        "prompts/get",
    "resources/list", "resources/read", "completion/complete", "resources/templates/list",
};

static bool is_passed(const struct mcp_request *request)
{
    for (size_t i = 0; i < ARRAY_LENGTH(passed_methods); i++)
        if (mcp_request_is(request, passed_methods[i]))
            return true;
    return false;
}

/* Takes the params out of the message, less what is only between this client and the gateway. */
static json_t *take_params(struct mcp_request *request)
{
    json_t *params = json_incref(mcp_request_params(request));
    json_object_del(request->call->input, "params");
    json_t *meta = json_object_get(params, "_meta");
    for (void *entry = json_object_iter(meta), *next; entry; entry = next) {
        next = json_object_iter_next(meta, entry);
        const char *key = json_object_iter_key(entry);
        if (strncmp(key, RESERVED_PREFIX, strlen(RESERVED_PREFIX)) == 0)
            json_object_del(meta, key);
    }
    json_t *token = json_object_get(meta, "progressToken");
    if (json_is_number(token) ||
        (json_is_string(token) && json_string_length(token) <= MAX_TOKEN_LENGTH))
        request->progress_token = json_deep_copy(token);
    else
        json_object_del(meta, "progressToken");
    return params ? params : json_object();
}

static void pass_progress_back(struct mcp_request *request, json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *params = json_array_get(list, i);
        json_object_set(params, "progressToken", request->progress_token);
        request->notify(request->call, json_pack("{ss ss sO}", "jsonrpc", "2.0", "method",
                                                 MCP_PROGRESS, "params", params));
    }
    if (json_array_size(list) > 0 && clock_now_us() - request->started_us < PROGRESS_TIMEOUT_US)
        api_set_timeout(request->call, MCP_CALL_TIMEOUT_US);
    json_array_clear(list);
}

static void pass_error_back(struct mcp_request *request, const json_t *error)
{
    const json_t *given = json_object_get(error, "code");
    const char *message = json_string_value(json_object_get(error, "message"));
    int code = json_is_integer(given) ? (int)json_integer_value(given) : MCP_INTERNAL_ERROR;
    if (request->is_modern && code == MCP_LEGACY_RESOURCE_NOT_FOUND)
        code = MCP_INVALID_PARAMS;
    mcp_fail(request, code, "%s", message ? message : "the server's answer is malformed");
    if (json_object_get(error, "data"))
        mcp_add_error_data(request, json_incref(json_object_get(error, "data")));
}

static void pass_back(struct mcp_request *request, const json_t *response)
{
    json_t *result = json_object_get(response, "result");
    if (!json_is_object(result))
        pass_error_back(request, json_object_get(response, "error"));
    else if (mcp_request_greets(request))
        mcp_answer_greeting(request, json_incref(result));
    else
        mcp_answer(request, json_incref(result));
}

static void refuse_for_turn(struct mcp_request *request)
{
    bool was_sent = request->bridged && request->bridged->id;
    if (request->bridged)
        bridge_request_free(request->bridged, false);
    request->bridged = NULL;
    char text[320];
    snprintf(text, sizeof text,
             "human_in_control: A person is using the desktop, and this server is closed until "
             "they hand back. Try again later; Porthole's wait_for_human tool tells when.%s",
             was_sent ? " The call was cancelled, but some or all of it may have been done." : "");
    mcp_refuse(request, text);
}

static void start(struct mcp_request *request)
{
    if (mcp_request_greets(request))
        request->bridged = bridge_ask(request->bridge, NULL, NULL);
    else if (is_passed(request))
        request->bridged = bridge_ask(request->bridge, request->method, take_params(request));
    else
        mcp_fail(request, MCP_METHOD_NOT_FOUND, "the gateway passes no method '%s' on",
                 request->method);
}

void serve_through_bridge(struct mcp_request *request)
{
    /* A call that was held back by unread answers may have missed a whole turn. */
    uint64_t epoch = turns_report(request->call->parts->turns).epoch;
    if (!request->bridged)
        request->call->noted = epoch;
    if (request->call->noted != epoch ||
        !rights_allow(api_rights(request->call), RIGHT_USE_MCP_SERVERS)) {
        refuse_for_turn(request);
        return;
    }
    if (!request->bridged && require_room_to_wait(request->call))
        start(request);
    const struct bridge_request *bridged = request->bridged;
    if (!bridged)
        return;
    pass_progress_back(request, bridged->progress);
    if (bridged->response)
        pass_back(request, bridged->response);
    else if (!bridged->is_waiting)
        mcp_refuse(request, bridged->failure.text);
    else if (request->call->is_overdue)
        mcp_refuse(request, "interrupted: the server has not answered in time, or the gateway is "
                            "stopping. Some of the call may have been done.");
}
