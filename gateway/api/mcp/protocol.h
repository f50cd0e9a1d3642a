/*
 * api/mcp/protocol.h: MCP's versions, names and errors.
 *
 * The protocol has two eras. In the legacy one a client begins with `initialize`. In the modern one
 * each request names its version in `_meta`, and over HTTP repeats some of its body in headers.
 */
#pragma once

#include <jansson.h>

#include "util/buffer.h"

#define MCP_MODERN_VERSION "2026-07-28"
#define MCP_LEGACY_VERSION "2025-11-25" /* the last of that era */

#define MCP_PROGRESS "notifications/progress"

#define MCP_META_VERSION "io.modelcontextprotocol/protocolVersion"
#define MCP_META_CAPABILITIES "io.modelcontextprotocol/clientCapabilities"
#define MCP_META_SERVER "io.modelcontextprotocol/serverInfo"

enum mcp_error {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_METHOD_NOT_FOUND = -32601,
    MCP_INVALID_PARAMS = -32602,
    MCP_INTERNAL_ERROR = -32603,
    MCP_LEGACY_RESOURCE_NOT_FOUND = -32002,
    MCP_HEADER_MISMATCH = -32020,
    MCP_MISSING_CAPABILITY = -32021,
    MCP_UNSUPPORTED_VERSION = -32022,
};

bool mcp_is_legacy_version(const char *version);
json_t *mcp_list_versions(void);

/* The gateway's name and version, as a server or as a client. */
json_t *mcp_describe_self(void);

/* A response with an error. It has a copy of `id`, or none for NULL. */
json_t *mcp_error_response(const json_t *id, int code, const char *message);

/* The version in a message's `_meta`, or NULL. */
const char *mcp_version_of(const json_t *message);

/* The name or URI that a modern request repeats in its Mcp-Name header, or NULL. */
const char *mcp_name_of(const json_t *message);

/* The params of a notification of progress, without its token, and cut down to a bounded size. */
json_t *mcp_copy_progress(const json_t *params);

/* Writes a value as a header has it: as it is if that is safe, and otherwise in base64. */
void mcp_put_header_value(struct buffer *out, const char *value);

/* Whether the header stands for the value, in either form. */
bool mcp_header_matches(const char *header, const char *value);
