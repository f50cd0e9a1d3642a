/* /stream */
#include "api/handlers.h"

static json_t *describe_stream(const struct api_call *call)
{
    const struct stream *stream = call->stream;
    struct stream_rules rules = stream_rules(stream);
    box_t screen = stream_screen(stream);
    return json_pack("{sb so sb si si si sb sb s{so so}}", "running", stream->running, "window",
                     api_id(stream->window), "minimised", stream->is_minimised, "width", screen.x2,
                     "height", screen.y2, "viewers", stream_count_watching(stream), "require_auth",
                     rules.require_auth, "view_only", rules.view_only, "links", "control",
                     describe_link(call, stream->links.standing[ROLE_CONTROL]), "view",
                     describe_link(call, stream->links.standing[ROLE_VIEW]));
}

void handle_get_stream(struct api_call *call)
{
    api_answer(call, 200, describe_stream(call));
}

void handle_start_stream(struct api_call *call)
{
    bool is_unused = !call->stream->was_asked_for && call->stream->viewer_count == 0 &&
                     !call->stream->turns.driver.id;
    if (call->stream->running && !(is_unused && api_boolean(call, "replace_unused", false))) {
        api_fail(call, 409, "stream_running",
                 "a stream is already running, and a sandbox has only one; use it, or stop it "
                 "first with DELETE /stream or `porthole stream stop`");
        return;
    }
    const struct window *window;
    if (!require_display(call) || !require_window(call, &window))
        return;
    stream_stop(call->stream, ENDED_BY_REQUEST);
    call->stream->was_asked_for = true;
    struct stream_rules defaults = stream_rules(call->stream);
    stream_start(call->stream,
                 (struct stream_rules){api_boolean(call, "require_auth", defaults.require_auth),
                                       api_boolean(call, "view_only", false)},
                 window);
    api_answer(call, 201, describe_stream(call));
}

void handle_switch_stream(struct api_call *call)
{
    const struct window *window;
    if (!require_stream(call) || !require_window(call, &window))
        return;
    stream_switch(call->stream, window);
    api_answer(call, 200, describe_stream(call));
}

void handle_stop_stream(struct api_call *call)
{
    stream_stop(call->stream, ENDED_BY_REQUEST);
    api_answer(call, 204, NULL);
}
