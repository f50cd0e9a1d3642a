/* What handlers require of a call before they act. Those about turns and windows are with their
 * routes. */
#include "api/api.h"
#include "api/routes.h"

bool require_apps_token(struct api_call *call)
{
    return !call->is_agents || api_fail(call, 403, "forbidden",
                                        "the agent's token may only see, act and ask for a person; "
                                        "this needs the API's own");
}

bool require_room_to_wait(struct api_call *call)
{
    return call->is_held || call->api->held_count < API_MAX_HELD ||
           api_fail(
               call, 429, "too_many_waiting",
               "%d requests are waiting already, which is the limit; try again, or without 'wait'",
               API_MAX_HELD);
}

bool require_stream(struct api_call *call)
{
    return call->stream->running ||
           api_fail(call, 409, "no_stream",
                    "no stream is running; start one with POST /stream or `porthole stream start`");
}

bool require_display(struct api_call *call)
{
    struct display *display = call->stream->display;
    /* The size is on its way back after a person's turn, and the agent's coordinates with it. */
    if (display->is_open && display->resizer.is_busy(&display->resizer) && !call->is_overdue) {
        display->windows.scan_later(&display->windows);
        return false;
    }
    return display->is_open || api_fail(call, 503, "display_lost",
                                        "display %s is away; try again when its X server is back",
                                        call->stream->settings.display);
}
