/* api/routes/control.c: /control. */
#include <string.h>

#include "api/routes/handlers.h"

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
    struct turn_report report = turns_report(call->parts->turns);
    if (waits_for_change(call, report.changes))
        return;
    json_t *control =
        json_pack("{ss ss? so sb so}", "holder", report.driver ? "human" : "agent", "turn",
                  turn_name(report.turn), "viewer", api_id(report.viewer), "private",
                  report.is_private, "request", describe_request(report.request));
    if (report.is_curtain_kept)
        json_object_set_new(control, "curtain_kept", json_true());
    api_answer(call, 200, control);
}

void handle_release_control(struct api_call *call)
{
    turns_release(call->parts->turns, "released");
    api_answer(call, 204, NULL);
}

static bool can_be_answered(struct api_call *call)
{
    const char *reason = api_text(call, "reason");
    if (!reason[strspn(reason, " \t\r\n")])
        return api_fail(call, 400, "bad_request", "'reason' is empty; tell the person what to do");
    if (api_boolean(call, "keep_curtain", false) && !api_boolean(call, "private", true))
        return api_fail(call, 400, "bad_request",
                        "'keep_curtain' needs a private turn, and 'private' is false");
    return require_stream(call) && require_display(call) &&
           (!stream_status(call->parts->stream).rules.view_only ||
            api_fail(call, 409, "view_only", "the stream is view-only, so nobody could take over"));
}

void handle_make_request(struct api_call *call)
{
    if (!can_be_answered(call))
        return;
    struct request_terms terms = {
        .is_private = api_boolean(call, "private", true),
        .keeps_curtain = api_boolean(call, "keep_curtain", false),
        .timeout_us = (uint64_t)(api_number_or(call, "timeout_s", DEFAULT_TIMEOUT_S) * SECOND_US),
    };
    const struct request *request =
        turns_request(call->parts->turns, api_text(call, "reason"), terms);
    const struct request *open = turns_report(call->parts->turns).request;
    if (request)
        api_answer(call, 201, describe_request(request));
    else if (!open)
        api_fail(call, 409, "curtain_kept",
                 "the last turn was broken off, and its curtain stays until the app calls POST "
                 "/control/release");
    else
        api_fail(
            call, 409, "request_open",
            "request %s is still open; wait for it, or cancel it with DELETE /control/requests/%s",
            open->id, open->id);
}

static const struct request *require_request(struct api_call *call)
{
    const struct request *request = turns_find_request(call->parts->turns, call->id);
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
        turns_cancel(call->parts->turns, "cancelled");
    api_answer(call, 200, describe_request(request));
}
