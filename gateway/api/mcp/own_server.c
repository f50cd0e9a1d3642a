/* api/mcp/own_server.c: the methods of /mcp. */
#include "api/mcp/handlers.h"
#include "api/mcp/tool_table.h"

#define INSTRUCTIONS                                                                               \
    "These tools use a Linux desktop that people can watch and take over. If read_page is "        \
    "listed, prefer it to screenshots for websites. Never ask for a password or a code in the "    \
    "chat: call ask_human, and the person types it on the desktop unseen."

static void start_tool(struct mcp_request *request)
{
    const json_t *params = mcp_request_params(request);
    const struct tool *tool = tool_find(text_at(params, "name"));
    json_t *arguments = json_object_get(params, "arguments");
    if (!tool)
        mcp_fail(request, MCP_INVALID_PARAMS, "there is no tool '%.80s'", text_at(params, "name"));
    else if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        mcp_fail(request, MCP_INVALID_PARAMS, "'arguments' must be an object");
    else if (require_room_to_wait(request->call))
        request->tool_call =
            tool_call_new(request->api, request->call->caller, request->last_look, tool,
                          json_is_object(arguments) ? json_incref(arguments) : json_object());
}

static void call_tool(struct mcp_request *request)
{
    if (!request->tool_call)
        start_tool(request);
    struct tool_call *tool_call = request->tool_call;
    if (!tool_call)
        return;
    tool_call_advance(tool_call);
    if (!tool_call->result && request->call->is_overdue)
        tool_fail(tool_call,
                  "interrupted: the call took too long, or the gateway is stopping. Some "
                  "of it may have been done, so look before you try again.");
    if (tool_call->result)
        mcp_answer(request, json_incref(tool_call->result));
}

void serve_own_tools(struct mcp_request *request)
{
    const struct api_call *call = request->call;
    if (mcp_request_greets(request))
        mcp_answer_greeting(request, json_pack("{s{s{}} ss}", "capabilities", "tools",
                                               "instructions", INSTRUCTIONS));
    else if (mcp_request_is(request, "tools/list"))
        mcp_answer(request,
                   json_pack("{so}", "tools", tool_list(call->caller, call->parts->situation)));
    else if (mcp_request_is(request, "tools/call"))
        call_tool(request);
    else
        mcp_fail(request, MCP_METHOD_NOT_FOUND, "there is no method '%s'", request->method);
}
