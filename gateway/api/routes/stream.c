/* api/routes/stream.c: /stream. */
#include "api/routes/handlers.h"

static json_t *describe_stream(const struct api_call *call)
{
    const struct api_parts *parts = call->parts;
    struct stream_status status = stream_status(parts->stream);
    struct stream_sizes sizes = stream_sizes(parts->stream, api_rights(call));
    struct link *const *standing = access_links(parts->access)->standing;
    return json_pack("{sb so sb si si si sb sb s{so so}}", "running", status.is_running, "window",
                     api_id(status.window), "minimised", sizes.is_minimised, "width",
                     sizes.picture.x2, "height", sizes.picture.y2, "viewers",
                     viewers_count_watching(stream_viewers(parts->stream)), "require_auth",
                     status.rules.require_auth, "view_only", status.rules.view_only, "links",
                     "control", describe_link(parts, standing[ROLE_CONTROL]), "view",
                     describe_link(parts, standing[ROLE_VIEW]));
}

void handle_get_stream(struct api_call *call)
{
    api_answer(call, 200, describe_stream(call));
}

void handle_start_stream(struct api_call *call)
{
    struct stream *stream = call->parts->stream;
    if (stream_status(stream).is_running &&
        !(stream_is_unused(stream) && api_boolean(call, "replace_unused", false))) {
        api_fail(call, 409, "stream_running",
                 "a stream is already running, and a sandbox has only one; use it, or stop it "
                 "first with DELETE /stream or `porthole stream stop`");
        return;
    }
    const struct window *window;
    bool names_window = api_number(call, "window") != 0;
    if ((names_window && !require_rights(call, RIGHT_SEE_WORDS)) || !require_display(call) ||
        !require_window(call, &window))
        return;
    stream_stop(stream, ENDED_BY_REQUEST);
    struct stream_rules defaults = stream_status(stream).rules;
    stream_start(stream,
                 (struct stream_rules){api_boolean(call, "require_auth", defaults.require_auth),
                                       api_boolean(call, "view_only", false)},
                 window, true);
    api_answer(call, 201, describe_stream(call));
}

void handle_switch_stream(struct api_call *call)
{
    const struct window *window;
    if (!require_stream(call) || !require_window(call, &window))
        return;
    stream_switch(call->parts->stream, window);
    api_answer(call, 200, describe_stream(call));
}

void handle_stop_stream(struct api_call *call)
{
    stream_stop(call->parts->stream, ENDED_BY_REQUEST);
    api_answer(call, 204, NULL);
}
