/* api/mcp/lines.h: JSON-RPC messages as the lines of MCP's stdio transport. */
#pragma once

#include <jansson.h>

#include "util/buffer.h"
#include "util/error.h"

#define LINES_MAX_LENGTH (16 * MIB)

/*
 * Gives the requests, responses and notifications of progress among a server's lines, which it may
 * alter. Lines that are no JSON are skipped, since servers print banners. NULL if a message is over
 * a limit.
 */
json_t *lines_parse(char *text, size_t length, size_t *line_count, struct error *error);

void lines_put(struct buffer *out, const json_t *message);
