#include "api/mcp/request.h"

#include <stdarg.h>
#include <string.h>

#include "api/mcp/tool.h"

json_t *mcp_request_params(const struct mcp_request *self)
{
    return json_object_get(self->call->input, "params");
}

bool mcp_request_is(const struct mcp_request *self, const char *method)
{
    return strcmp(self->method, method) == 0;
}

bool mcp_request_greets(const struct mcp_request *self)
{
    return mcp_request_is(self, self->is_modern ? "server/discover" : "initialize");
}

static int status_of(const struct mcp_request *self, int code)
{
    if (code == MCP_INVALID_REQUEST || code == MCP_HEADER_MISMATCH ||
        code == MCP_UNSUPPORTED_VERSION || (code == MCP_MISSING_CAPABILITY && self->is_modern))
        return 400;
    return code == MCP_METHOD_NOT_FOUND && self->is_modern ? 404 : 200;
}

bool mcp_fail(struct mcp_request *self, int code, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    api_answer(self->call, status_of(self, code), mcp_error_response(self->id, code, message));
    return false;
}

void mcp_add_error_data(struct mcp_request *self, json_t *data)
{
    json_object_set_new(json_object_get(self->call->answer, "error"), "data", data);
}

void mcp_refuse(struct mcp_request *self, const char *text)
{
    if (mcp_request_is(self, "tools/call"))
        mcp_answer(self, tool_failure(text));
    else
        mcp_fail(self, MCP_INTERNAL_ERROR, "%s", text);
}

static bool require_header(struct mcp_request *self, const char *name, const char *header,
                           const char *value)
{
    return !value || (header && mcp_header_matches(header, value)) ||
           mcp_fail(self, MCP_HEADER_MISMATCH, "the %s header %s", name,
                    header ? "differs from the body" : "is missing");
}

static bool check_modern(struct mcp_request *self)
{
    const json_t *message = self->call->input;
    const json_t *meta = json_object_get(mcp_request_params(self), "_meta");
    const char *version = mcp_version_of(message);
    if (!version || !json_is_object(json_object_get(meta, MCP_META_CAPABILITIES))) {
        mcp_fail(self, MCP_INVALID_PARAMS,
                 "'_meta' must have " MCP_META_VERSION " and " MCP_META_CAPABILITIES);
        self->call->status = 400;
        return false;
    }
    return require_header(self, "MCP-Protocol-Version", self->headers.version, version) &&
           require_header(self, "Mcp-Method", self->headers.method, text_at(message, "method")) &&
           require_header(self, "Mcp-Name", self->headers.name, mcp_name_of(message));
}

static bool check_version(struct mcp_request *self)
{
    const char *header = self->headers.version;
    const char *stated = mcp_version_of(self->call->input);
    if (header && !require_header(self, "MCP-Protocol-Version", header, stated))
        return false;
    const char *version = stated ? stated : header;
    if (!version || mcp_is_legacy_version(version))
        return true;
    self->is_modern = strcmp(version, MCP_MODERN_VERSION) == 0;
    if (self->is_modern)
        return check_modern(self);
    if (!stated && mcp_request_is(self, "initialize")) /* which settles the version itself */
        return true;
    mcp_fail(self, MCP_UNSUPPORTED_VERSION, "this version of the protocol is not supported");
    mcp_add_error_data(self, json_pack("{so so}", "supported", mcp_list_versions(), "requested",
                                       api_string(version)));
    return false;
}

bool mcp_request_read(struct mcp_request *self)
{
    const json_t *message = self->call->input;
    const json_t *id = json_object_get(message, "id");
    const json_t *params = mcp_request_params(self);
    const char *method = json_string_value(json_object_get(message, "method"));
    bool is_response = json_object_get(message, "result") || json_object_get(message, "error");
    self->id = json_is_string(id) || json_is_number(id) ? json_deep_copy(id) : NULL;
    if (strcmp(text_at(message, "jsonrpc"), "2.0") != 0 || (id && !self->id) ||
        (!method && !is_response) || (params && !json_is_object(params)))
        return mcp_fail(self, MCP_INVALID_REQUEST, "this is not a message of JSON-RPC 2.0");
    snprintf(self->method, sizeof self->method, "%s", method ? method : "");
    if (!id || !method) {
        api_answer(self->call, 202, NULL);
        self->call->file_type = "text/plain";
        return false;
    }
    return check_version(self);
}

static bool is_cacheable(const struct mcp_request *self)
{
    const char *last_word = strrchr(self->method, '/');
    return mcp_request_greets(self) || mcp_request_is(self, "resources/read") ||
           (last_word && strcmp(last_word, "/list") == 0);
}

void mcp_answer(struct mcp_request *self, json_t *result)
{
    if (self->is_modern && !json_object_get(result, "resultType"))
        json_object_set_new(result, "resultType", json_string("complete"));
    /* What is listed depends on the token, and a gateway may come back with other flags. */
    if (self->is_modern && is_cacheable(self))
        json_object_update_new(result, json_pack("{si ss}", "ttlMs", 0, "cacheScope", "private"));
    api_answer(self->call, 200,
               json_pack("{ss so so}", "jsonrpc", "2.0", "id", json_deep_copy(self->id), "result",
                         result));
}

/* Leaves out whatever needs a stream to the client: logs, subscriptions and news of changes. */
static json_t *describe_capabilities(const json_t *capabilities)
{
    static const char *const names[] = {"tools", "prompts", "resources", "completions"};
    json_t *kept = json_object();
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (json_object_get(capabilities, names[i]))
            json_object_set_new(kept, names[i], json_object());
    return kept;
}

void mcp_answer_greeting(struct mcp_request *self, json_t *greeting)
{
    json_t *given = json_object_get(greeting, "serverInfo");
    json_t *identity = json_is_object(given) ? json_incref(given) : mcp_describe_self();
    json_t *instructions = json_object_get(greeting, "instructions");
    json_t *result = json_pack("{so sO*}", "capabilities",
                               describe_capabilities(json_object_get(greeting, "capabilities")),
                               "instructions", json_is_string(instructions) ? instructions : NULL);
    json_decref(greeting);
    if (!self->is_modern) {
        char session[SECRET_LENGTH + 1];
        secret_generate(session, SECRET_LENGTH);
        api_add_header(self->call, "Mcp-Session-Id: %s", session);
    }
    const char *wanted = text_at(mcp_request_params(self), "protocolVersion");
    json_object_update_new(
        result, self->is_modern
                    ? json_pack("{so s{so}}", "supportedVersions", mcp_list_versions(), "_meta",
                                MCP_META_SERVER, identity)
                    : json_pack("{ss so}", "protocolVersion",
                                mcp_is_legacy_version(wanted) ? wanted : MCP_LEGACY_VERSION,
                                "serverInfo", identity));
    mcp_answer(self, result);
}
