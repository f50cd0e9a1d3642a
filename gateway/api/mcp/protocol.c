#include "api/mcp/protocol.h"

#include <string.h>

#include "api/core/values.h"
#include "util/base64.h"

#define BASE64_OPENING "=?base64?"

enum {
    MAX_PROGRESS_TEXT = 1024
};

static const char *const legacy_versions[] = {MCP_LEGACY_VERSION, "2025-06-18", "2025-03-26",
                                              "2024-11-05"};

bool mcp_is_legacy_version(const char *version)
{
    for (size_t i = 0; i < ARRAY_LENGTH(legacy_versions); i++)
        if (strcmp(version, legacy_versions[i]) == 0)
            return true;
    return false;
}

json_t *mcp_list_versions(void)
{
    json_t *list = json_pack("[s]", MCP_MODERN_VERSION);
    for (size_t i = 0; i < ARRAY_LENGTH(legacy_versions); i++)
        json_array_append_new(list, json_string(legacy_versions[i]));
    return list;
}

json_t *mcp_describe_self(void)
{
    return json_pack("{ss ss}", "name", "porthole", "version", PORTHOLE_VERSION);
}

json_t *mcp_error_response(const json_t *id, int code, const char *message)
{
    return json_pack("{ss so* s{si so}}", "jsonrpc", "2.0", "id", json_deep_copy(id), "error",
                     "code", code, "message", api_string(message));
}

const char *mcp_version_of(const json_t *message)
{
    const json_t *meta = json_object_get(json_object_get(message, "params"), "_meta");
    return json_string_value(json_object_get(meta, MCP_META_VERSION));
}

const char *mcp_name_of(const json_t *message)
{
    const char *method = json_string_value(json_object_get(message, "method"));
    const json_t *params = json_object_get(message, "params");
    if (method && (strcmp(method, "tools/call") == 0 || strcmp(method, "prompts/get") == 0))
        return json_string_value(json_object_get(params, "name"));
    if (method && strcmp(method, "resources/read") == 0)
        return json_string_value(json_object_get(params, "uri"));
    return NULL;
}

json_t *mcp_copy_progress(const json_t *params)
{
    const json_t *total = json_object_get(params, "total");
    const json_t *message = json_object_get(params, "message");
    bool has_message = json_is_string(message) && json_string_length(message) <= MAX_PROGRESS_TEXT;
    return json_pack("{sf so* so*}", "progress",
                     json_number_value(json_object_get(params, "progress")), "total",
                     json_is_number(total) ? json_deep_copy(total) : NULL, "message",
                     has_message ? json_deep_copy(message) : NULL);
}

static void put_in_base64(struct buffer *out, const char *value)
{
    buffer_printf(out, BASE64_OPENING);
    base64_encode(out, value, strlen(value));
    buffer_printf(out, "?=");
}

void mcp_put_header_value(struct buffer *out, const char *value)
{
    bool is_plain = strncmp(value, BASE64_OPENING, strlen(BASE64_OPENING)) != 0;
    for (const char *c = value; *c; c++)
        is_plain &= (uint8_t)*c > ' ' && (uint8_t)*c <= '~';
    if (is_plain)
        buffer_printf(out, "%s", value);
    else
        put_in_base64(out, value);
}

bool mcp_header_matches(const char *header, const char *value)
{
    if (strncmp(header, BASE64_OPENING, strlen(BASE64_OPENING)) != 0)
        return strcmp(header, value) == 0;
    struct buffer encoded = {0};
    put_in_base64(&encoded, value);
    bool matches = strcmp(header, buffer_text(&encoded)) == 0;
    buffer_destroy(&encoded);
    return matches;
}
