/* api/mcp/tool_lists.h: the tools of each subject. */
#pragma once

#include "api/mcp/tool.h"

extern const struct tool screen_tools[], page_tools[], command_tools[], file_tools[],
    person_tools[];
