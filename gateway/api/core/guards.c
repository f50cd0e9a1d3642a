#include "api/core/guards.h"

/* The answer for each right that a flag can turn off. */
static const struct {
    rights_t right;
    const char *code;
    const char *message;
} features[] = {
    {RIGHT_RUN_PROGRAMS, "launch_off", "this gateway starts no programs; it has --no-launch"},
    {RIGHT_RUN_COMMANDS | RIGHT_SEE_COMMANDS, "commands_off",
     "this gateway runs no commands; start it with --allow-commands"},
    {RIGHT_READ_FILES | RIGHT_WRITE_FILES, "files_off",
     "this gateway moves no files; start it with --files-root DIR"},
    {RIGHT_READ_PAGE | RIGHT_DRIVE_PAGE, "browser_off",
     "this gateway has no browser; start it with --browser"},
    {RIGHT_RECORD | RIGHT_READ_RECORDINGS, "recordings_off",
     "this gateway keeps no recordings; start it with --record-dir DIR"},
};

bool require_feature(struct api_call *call, rights_t rights)
{
    struct caller app = {.kind = CALLER_APP};
    for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
        if (rights_check(app, call->parts->situation, rights & features[i].right) ==
            DENIED_BY_RULES)
            return api_fail(call, 403, features[i].code, "%s", features[i].message);
    return true;
}

bool require_rights(struct api_call *call, rights_t needed)
{
    enum denial denial = rights_check(call->caller, call->parts->situation, needed);
    if (denial == NOT_DENIED)
        return true;
    if (denial == DENIED_BY_TURN && call->caller.kind == CALLER_FILE_MOVER)
        return api_fail(call, 423, "not_driving",
                        "only the person who drives can move files; take over first");
    if (denial == DENIED_BY_TURN)
        return api_fail(
            call, 423, "human_in_control",
            "a person is driving; wait with GET /control?wait=60, and look at the screen "
            "before going on");
    if (denial == DENIED_BY_PRIVACY)
        return api_fail(
            call, 423, "human_in_control",
            "a person is taking a private turn, and nothing of the screen is shown; wait "
            "with GET /control?wait=60");
    if (denial == DENIED_BY_RULES && !require_feature(call, needed))
        return false;
    return api_fail(
        call, 403, "forbidden", "%s",
        call->caller.kind == CALLER_AGENT
            ? "the agent's token may only see, act and ask for a person; this needs the API's own"
            : "no token has the right that this needs");
}

bool require_room_to_wait(struct api_call *call)
{
    return call->is_held || call->held->count < API_MAX_HELD ||
           api_fail(
               call, 429, "too_many_waiting",
               "%d requests are waiting already, which is the limit; try again, or without 'wait'",
               API_MAX_HELD);
}

bool require_stream(struct api_call *call)
{
    return stream_status(call->parts->stream).is_running ||
           api_fail(call, 409, "no_stream",
                    "no stream is running; start one with POST /stream or `porthole stream start`");
}

bool require_display(struct api_call *call)
{
    struct display *display = call->parts->display;
    if (display->is_stalled)
        return api_fail(call, 503, "display_lost",
                        "the X server takes no requests; some program may have grabbed it");
    /* The size is on its way back after a person's turn, and the agent's coordinates with it. */
    if (display->is_open && display->resizer.is_busy(&display->resizer) && !call->is_overdue) {
        display->windows.scan_later(&display->windows);
        return false;
    }
    return display->is_open ||
           api_fail(call, 503, "display_lost",
                    "display %s is away; try again when its X server is back", display->name);
}

const struct window_tree *require_windows(struct api_call *call)
{
    if (!require_display(call))
        return NULL;
    struct display_windows *windows = &call->parts->display->windows;
    if (windows->await_scan(windows, &call->scan))
        return windows->tree(windows);
    if (call->is_overdue)
        api_fail(call, 503, "display_lost",
                 "the X server does not answer; some program may have grabbed it");
    return NULL;
}

bool require_window(struct api_call *call, const struct window **window)
{
    uint32_t id = (uint32_t)api_number(call, "window");
    *window = NULL;
    if (id == 0)
        return true;
    const struct window_tree *tree = require_windows(call);
    if (!tree)
        return false;
    struct error error;
    if (!call->parts->display->windows.can_capture_one)
        return api_fail(
            call, 409, "no_composite",
            "the X server lacks the Composite extension, which working with one window needs");
    *window = window_tree_choose(tree, id, &error);
    return *window || api_fail(call, 404, "window_not_found", "%s", error.text);
}

bool require_arguments(struct api_call *call, struct string_list *arguments)
{
    const json_t *command = json_object_get(call->input, "command");
    size_t count = json_array_size(command);
    bool is_good = json_string_length(json_array_get(command, 0)) > 0;
    for (size_t i = 0; i < count; i++)
        is_good &= json_is_string(json_array_get(command, i));
    for (size_t i = 0; is_good && i < count; i++)
        string_list_add(arguments, "%s", json_string_value(json_array_get(command, i)));
    return is_good || api_fail(call, 400, "bad_request",
                               "'command' must be a program and its arguments, as strings: "
                               "[\"xterm\", \"-e\", \"top\"]");
}
