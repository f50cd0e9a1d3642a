/* api/mcp/handlers.h: what serves a request. Each runs again after every wake, until it answers. */
#pragma once

#include "api/mcp/request.h"

/* For /mcp. */
void serve_own_tools(struct mcp_request *request);

/* For /mcp/NAME. */
void serve_through_bridge(struct mcp_request *request);
