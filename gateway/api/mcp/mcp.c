#include "api/mcp/mcp.h"

#include <string.h>

#include "api/mcp/bridge.h"
#include "api/mcp/handlers.h"

struct named_bridge {
    char name[API_ID_SIZE];
    struct bridge *bridge;
    struct named_bridge *next;
};

static bool is_same_client(const struct mcp_request *a, const struct mcp_request *b)
{
    return a->call->caller.kind == b->call->caller.kind && a->bridge == b->bridge &&
           a->headers.session && b->headers.session &&
           strcmp(a->headers.session, b->headers.session) == 0;
}

/* A legacy client cancels with a notification. A modern one closes the request's connection. */
static void take_notification(const struct mcp_request *self)
{
    if (!mcp_request_is(self, "notifications/cancelled"))
        return;
    const json_t *id = json_object_get(mcp_request_params(self), "requestId");
    const struct api_call *call;
    TAILQ_FOREACH (call, &self->api->held.all, entry) {
        struct mcp_request *other = call->route == self->call->route ? call->context : NULL;
        if (other && is_same_client(self, other) && json_equal(other->id, id)) {
            other->is_cancelled = true;
            api_wake(self->api);
        }
    }
}

/* A cancelled request must get no response, which over HTTP is a stream with no event in it. */
static void answer_with_nothing(struct api_call *call)
{
    api_answer(call, 200, NULL);
    call->file_type = "text/event-stream";
}

static void handle_message(struct api_call *call)
{
    struct mcp_request *request = call->context;
    if (!call->has_started) {
        call->has_started = true;
        request->started_us = clock_now_us();
        api_set_timeout(call, MCP_CALL_TIMEOUT_US);
        if (!mcp_request_read(request)) {
            if (call->status == 202)
                take_notification(request);
            return;
        }
    }
    if (request->is_cancelled)
        answer_with_nothing(call);
    else if (!request->is_modern && mcp_request_is(request, "ping"))
        mcp_answer(request, json_object());
    else if (request->bridge)
        serve_through_bridge(request);
    else
        serve_own_tools(request);
}

/* clang-format off */
#define MESSAGE TAKES({"jsonrpc", .type = API_ANY}, {"id", .type = API_ANY}, {"method", .type = API_ANY}, \
                      {"params", .type = API_ANY}, {"result", .type = API_ANY}, {"error", .type = API_ANY})

/* The handlers check the right of a tool or a bridge, so as to refuse in words that a model reads. */
static const struct api_route own_route =
    {"POST", MCP_PATH,         RIGHT_CONNECT, handle_message, MESSAGE};
static const struct api_route bridged_route =
    {"POST", MCP_PATH "/{id}", RIGHT_CONNECT, handle_message, MESSAGE, .is_large = true};
/* clang-format on */

/* The COMMAND of --mcp-server NAME=COMMAND, or NULL. */
static const char *find_command(const struct mcp *self, const char *name)
{
    size_t length = strlen(name);
    for (const char *const *each = self->api->settings.mcp_servers; each && *each; each++)
        if (strcspn(*each, "=") == length && strncmp(*each, name, length) == 0)
            return *each + length + 1;
    return NULL;
}

static struct bridge *find_bridge(struct mcp *self, const char *name)
{
    const char *command = find_command(self, name);
    if (!command)
        return NULL;
    for (struct named_bridge *each = self->bridges; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return each->bridge;
    struct named_bridge *added = must_calloc(1, sizeof *added);
    snprintf(added->name, sizeof added->name, "%s", name);
    added->bridge = bridge_new(self->api, added->name, command);
    added->next = self->bridges;
    self->bridges = added;
    return added->bridge;
}

void mcp_init(struct mcp *self, struct api *api)
{
    json_int_t epoch = (json_int_t)turns_report(api->parts.turns).epoch;
    *self = (struct mcp){.api = api, .agents_look = {epoch, epoch}, .apps_look = {epoch, epoch}};
}

void mcp_destroy(struct mcp *self)
{
    while (self->bridges) {
        struct named_bridge *first = self->bridges;
        self->bridges = first->next;
        bridge_free(first->bridge);
        free(first);
    }
}

struct mcp_request *mcp_begin(struct mcp *self, struct api_call *call, const char *method,
                              const char *path, const char *authorization,
                              struct mcp_headers headers)
{
    struct mcp_request *request = must_calloc(1, sizeof *request);
    *request = (struct mcp_request){.api = self->api, .call = call, .headers = headers};
    const char *name = path + strlen(MCP_PATH);
    name += *name == '/';
    if (!api_begin_at(self->api, call, *name ? &bridged_route : &own_route, authorization))
        return request;
    call->context = request;
    request->last_look = call->caller.kind == CALLER_AGENT ? &self->agents_look : &self->apps_look;
    call->has_exact_numbers = true;
    if (*name && !(request->bridge = find_bridge(self, name))) {
        api_fail(call, 404, "server_not_found",
                 "no MCP server has that name; start the gateway with --mcp-server NAME=COMMAND");
    } else if (strcmp(method, "POST") != 0) {
        api_add_header(call, "Allow: POST");
        api_fail(
            call, 405, "method_not_allowed",
            "this MCP server takes only POST; it keeps no sessions, and has no stream of its own");
    }
    return request;
}

static void end_work(struct mcp_request *request)
{
    tool_call_free(request->tool_call);
    if (request->bridged)
        bridge_request_free(request->bridged, true);
    request->tool_call = NULL;
    request->bridged = NULL;
}

void mcp_request_finish(struct mcp_request *request)
{
    end_work(request);
    struct api_call *call = request->call;
    if (!call->answer || json_object_get(call->answer, "jsonrpc"))
        return;
    const char *message = text_at(json_object_get(call->answer, "error"), "message");
    int code = call->status == 429 ? MCP_INTERNAL_ERROR : MCP_INVALID_REQUEST;
    if (call->status == 400 && strstr(message, "JSON is malformed"))
        code = MCP_PARSE_ERROR;
    api_answer(call, call->status, mcp_error_response(request->id, code, message));
}

void mcp_request_free(struct mcp_request *request)
{
    if (!request)
        return;
    end_work(request);
    json_decref(request->id);
    json_decref(request->progress_token);
    free(request->headers.version);
    free(request->headers.method);
    free(request->headers.name);
    free(request->headers.session);
    free(request);
}
