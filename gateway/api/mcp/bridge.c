#include "api/mcp/bridge.h"

#include <string.h>

#include "api/mcp/protocol.h"
#include "api/mcp/stdio_peer.h"
#include "util/log.h"

#define START_TIMEOUT_US (120 * SECOND_US) /* npx and uvx first download the server */
#define PING_TIMEOUT_US (5 * SECOND_US)

enum {
    MAX_WAITING_PROGRESS = 32 /* notifications of one request; the oldest gives way */
};

struct bridge {
    struct api *api;
    const char *name;
    const char *command;
    struct stdio_peer *peer; /* NULL while no server runs */
    json_t *greeting;        /* NULL until it has given one */
    json_int_t greeting_id;
    bool is_modern; /* it has refused `initialize` */
    json_int_t last_id;
    TAILQ_HEAD(, bridge_request) waiting;
    struct timer silence; /* runs while a greeting, or any sign of life, is due */
    bool is_hung;
};

static void stop_waiting(struct bridge_request *request)
{
    TAILQ_REMOVE(&request->bridge->waiting, request, entry);
    request->is_waiting = false;
}

static void stop(struct bridge *self)
{
    if (self->peer)
        stdio_peer_free(self->peer);
    json_decref(self->greeting);
    timer_stop(&self->silence);
    self->peer = NULL;
    self->greeting = NULL;
    self->is_modern = self->is_hung = false;
}

/* Only a failure to start quotes stderr, which later on may hold what a person has typed. */
static void on_end(void *context, const char *cause, const char *last_words)
{
    struct bridge *self = context;
    log_warning("the MCP server %s %s", self->name, cause);
    bool quotes = !self->greeting && *last_words;
    while (!TAILQ_EMPTY(&self->waiting)) {
        struct bridge_request *request = TAILQ_FIRST(&self->waiting);
        error_set(&request->failure, "The server %s %s. The next call starts it afresh.%s%s",
                  self->name, cause, quotes ? " It said: " : "", quotes ? last_words : "");
        stop_waiting(request);
    }
    stop(self);
    api_wake(self->api);
}

/* A server that nobody waits for is left alone for now. It may own a window that a person uses. */
static void on_silence(void *context)
{
    struct bridge *self = context;
    self->is_hung = true;
    if (!TAILQ_EMPTY(&self->waiting))
        on_end(self, "has stopped answering", "");
}

static json_t *make_message(const char *method, json_t *params)
{
    return json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params);
}

static bool has_progress_token(const json_t *params)
{
    return json_object_get(json_object_get(params, "_meta"), "progressToken") != NULL;
}

/* Sends a request in the server's era, and takes it. Returns the id that it got. */
static json_int_t send_request(struct bridge *self, json_t *message)
{
    json_t *params = json_object_get(message, "params");
    if (self->is_modern && !json_is_object(json_object_get(params, "_meta")))
        json_object_set_new(params, "_meta", json_object());
    if (self->is_modern)
        json_object_update_new(
            json_object_get(params, "_meta"),
            json_pack("{ss s{}}", MCP_META_VERSION, MCP_MODERN_VERSION, MCP_META_CAPABILITIES));
    json_object_set_new(message, "id", json_integer(++self->last_id));
    if (has_progress_token(params))
        json_object_set_new(json_object_get(params, "_meta"), "progressToken",
                            json_integer(self->last_id));
    stdio_peer_send(self->peer, message);
    return self->last_id;
}

static void pass_on(struct bridge *self, struct bridge_request *request)
{
    if (request->message) {
        request->id = send_request(self, request->message);
        request->message = NULL;
    } else {
        request->response = json_pack("{so}", "result", json_deep_copy(self->greeting));
        stop_waiting(request);
    }
}

static void on_greeting(struct bridge *self, const json_t *result)
{
    if (!json_is_object(result) && self->is_modern) {
        on_end(self, "refuses both initialize and server/discover", "");
        return;
    }
    if (!json_is_object(result)) {
        self->is_modern = true;
        self->greeting_id = send_request(self, make_message("server/discover", json_object()));
        return;
    }
    json_t *identity = self->is_modern
                           ? json_object_get(json_object_get(result, "_meta"), MCP_META_SERVER)
                           : json_object_get(result, "serverInfo");
    self->greeting =
        json_pack("{sO* sO* sO*}", "capabilities", json_object_get(result, "capabilities"),
                  "serverInfo", identity, "instructions", json_object_get(result, "instructions"));
    if (!self->is_modern)
        stdio_peer_send(self->peer, make_message("notifications/initialized", json_object()));
    for (struct bridge_request *request = TAILQ_FIRST(&self->waiting), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, entry);
        pass_on(self, request);
    }
    api_wake(self->api);
}

/* The bridge has declared no capabilities, so a ping is all that a server may ask of it. */
static void answer_server(struct bridge *self, const char *method, const json_t *id)
{
    stdio_peer_send(self->peer, strcmp(method, "ping") == 0
                                    ? json_pack("{ss so s{}}", "jsonrpc", "2.0", "id",
                                                json_deep_copy(id), "result")
                                    : mcp_error_response(id, MCP_METHOD_NOT_FOUND,
                                                         "this client takes no requests but ping"));
}

static struct bridge_request *find_request(const struct bridge *self, const json_t *id)
{
    struct bridge_request *request;
    TAILQ_FOREACH (request, &self->waiting, entry)
        if (request->id && (double)request->id == json_number_value(id))
            break;
    return request;
}

static void take_progress(struct bridge *self, json_t *params)
{
    struct bridge_request *request = find_request(self, json_object_get(params, "progressToken"));
    if (!request || !request->progress)
        return;
    if (json_array_size(request->progress) == MAX_WAITING_PROGRESS)
        json_array_remove(request->progress, 0);
    json_array_append_new(request->progress, mcp_copy_progress(params));
    api_wake(self->api);
}

static void take_response(struct bridge *self, const json_t *id, json_t *response)
{
    struct bridge_request *request = find_request(self, id);
    if (!request)
        return;
    request->response = json_incref(response);
    stop_waiting(request);
    api_wake(self->api);
}

static void on_message(void *context, json_t *message)
{
    struct bridge *self = context;
    const char *method = json_string_value(json_object_get(message, "method"));
    const json_t *id = json_object_get(message, "id");
    if (!id)
        take_progress(self, json_object_get(message, "params"));
    else if (method)
        answer_server(self, method, id);
    else if (!self->greeting && json_number_value(id) == (double)self->greeting_id)
        on_greeting(self, json_object_get(message, "result"));
    else
        take_response(self, id, message);
    if (!method && self->greeting) {
        timer_stop(&self->silence);
        self->is_hung = false;
    }
}

static void start(struct bridge *self)
{
    const struct api_parts *parts = &self->api->parts;
    self->peer = stdio_peer_start(parts->children, parts->text_worker, self->command,
                                  (struct stdio_listener){on_message, on_end, self});
    json_t *params = json_pack("{ss s{} so}", "protocolVersion", MCP_LEGACY_VERSION, "capabilities",
                               "clientInfo", mcp_describe_self());
    self->greeting_id = send_request(self, make_message("initialize", params));
    timer_start(&self->silence, START_TIMEOUT_US);
}

struct bridge *bridge_new(struct api *api, const char *name, const char *command)
{
    struct bridge *self = must_calloc(1, sizeof *self);
    *self = (struct bridge){.api = api, .name = name, .command = command};
    TAILQ_INIT(&self->waiting);
    timer_init(&self->silence, api->parts.loop, on_silence, self);
    return self;
}

void bridge_free(struct bridge *self)
{
    stop(self);
    free(self);
}

struct bridge_request *bridge_ask(struct bridge *self, const char *method, json_t *params)
{
    if (self->is_hung)
        on_end(self, "has stopped answering", "");
    if (!self->peer)
        start(self);
    struct bridge_request *request = must_calloc(1, sizeof *request);
    *request =
        (struct bridge_request){.bridge = self,
                                .message = method ? make_message(method, params) : NULL,
                                .is_waiting = true,
                                .progress = has_progress_token(params) ? json_array() : NULL};
    TAILQ_INSERT_TAIL(&self->waiting, request, entry);
    if (self->greeting)
        pass_on(self, request);
    return request;
}

static void cancel(struct bridge *self, json_int_t id, bool suspects_hang)
{
    stdio_peer_send(self->peer,
                    make_message("notifications/cancelled", json_pack("{sI}", "requestId", id)));
    if (!suspects_hang || timer_is_running(&self->silence))
        return;
    send_request(self, make_message(self->is_modern ? "server/discover" : "ping", json_object()));
    timer_start(&self->silence, PING_TIMEOUT_US);
}

void bridge_request_free(struct bridge_request *self, bool suspects_hang)
{
    if (self->is_waiting && self->id)
        cancel(self->bridge, self->id, suspects_hang);
    if (self->is_waiting)
        stop_waiting(self);
    json_decref(self->message);
    json_decref(self->progress);
    json_decref(self->response);
    free(self);
}
