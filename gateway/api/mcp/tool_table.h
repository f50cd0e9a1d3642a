/* api/mcp/tool_table.h: all the tools, and how they are described to a client. */
#pragma once

#include "api/mcp/tool.h"

/* The tool of that name, or NULL. */
const struct tool *tool_find(const char *name);

/* Describes the tools that the caller can use while the agent drives. No turn changes the list. */
json_t *tool_list(struct caller caller, const struct situation *situation);
