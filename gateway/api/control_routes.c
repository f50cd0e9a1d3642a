/* /control */
#include <string.h>

#include "api/handlers.h"

enum {
    DEFAULT_TIMEOUT_S = 600
};

/* Whether the call may wait, and `state` is what it was when the call came. */
static bool waits_for_change(struct api_call *call, uint64_t state)
{
    if (!call->has_started)
        call->noted = state;
    call->has_started = true;
    return call->may_wait && call->noted == state;
}

void handle_get_control(struct api_call *call)
{
    struct turns *turns = &call->stream->turns;
    if (waits_for_change(call, turns->changes))
        return;
    const struct viewer *viewer = turns_find_driver(call->stream);
    api_answer(call, 200,
               json_pack("{ss ss? so sb so}", "holder", turns->driver.id ? "human" : "agent",
                         "turn", turn_name(turns->control.turn), "viewer",
                         api_id(viewer ? viewer->id : 0), "private", turns->control.is_private,
                         "request", describe_request(requests_open(&turns->requests))));
}

void handle_release_control(struct api_call *call)
{
    turns_cancel(call->stream, "released");
    api_answer(call, 204, NULL);
}

static bool can_be_answered(struct api_call *call)
{
    const char *reason = api_text(call, "reason");
    if (!reason[strspn(reason, " \t\r\n")])
        return api_fail(call, 400, "bad_request", "'reason' is empty; tell the person what to do");
    return require_stream(call) && require_display(call) &&
           (!call->stream->rules.view_only ||
            api_fail(call, 409, "view_only", "the stream is view-only, so nobody could take over"));
}

void handle_make_request(struct api_call *call)
{
    if (!can_be_answered(call))
        return;
    const struct request *request =
        turns_request(call->stream, api_text(call, "reason"), api_boolean(call, "private", true),
                      (uint64_t)(api_number_or(call, "timeout_s", DEFAULT_TIMEOUT_S) * SECOND_US));
    if (request)
        api_answer(call, 201, describe_request(request));
    else
        api_fail(call, 409, "request_open", "request %s is still open; wait for it, or cancel it",
                 requests_open(&call->stream->turns.requests)->id);
}

static const struct request *require_request(struct api_call *call)
{
    const struct request *request = requests_find(&call->stream->turns.requests, call->id);
    if (!request)
        api_fail(call, 404, "request_not_found",
                 "no request has that id; only the last %d are kept, and none across a restart",
                 REQUESTS_KEPT);
    return request;
}

void handle_get_request(struct api_call *call)
{
    const struct request *request = require_request(call);
    if (request && !(request_is_open(request->state) && waits_for_change(call, request->state)))
        api_answer(call, 200, describe_request(request));
}

void handle_cancel_request(struct api_call *call)
{
    const struct request *request = require_request(call);
    if (!request ||
        (request_is_open(request->state) && !require_rights(call, RIGHT_CANCEL_REQUEST)))
        return;
    if (request_is_open(request->state))
        turns_cancel(call->stream, "cancelled");
    api_answer(call, 200, describe_request(request));
}
