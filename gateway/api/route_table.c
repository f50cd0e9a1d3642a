#include "api/route_table.h"

#include <string.h>

#define DAY_S (24 * 3600)
#define YEAR_S (365 * DAY_S)

static api_handler handle_list_routes;

/* clang-format off */
#define WAIT {"wait", API_NUMBER, .min = 0, .max = API_MAX_WAIT_S}
#define LARGE .is_large = true
#define SIZE {"size", .type = API_LIST}
#define EPOCH {"epoch", API_INTEGER, .max = API_MAX_WHOLE}
#define SIDE(name) {name, API_INTEGER, .min = 1, .max = FRAME_MAX_SIDE}
#define ENCODING {"encoding", API_TEXT, .max = 80}
#define STDIN {"stdin", API_TEXT, .max = 3 * EXECUTION_MAX_UNREAD_INPUT}, \
              {"stdin_base64", API_TEXT, .max = 3 * EXECUTION_MAX_UNREAD_INPUT}
#define PATH(name) {name, API_BYTES, .max = PATH_MAX - 1}, {name "_hex", API_TEXT, .max = 2 * (PATH_MAX - 1)}
#define READING {"scope", API_TEXT, .max = 80}, {"find", API_TEXT, .max = 200}, {"settle_ms", API_NUMBER, .max = 30000}

/* The `window` field. It needs a right, since whether a window is found tells which are open. */
#define WINDOW {"window", API_WINDOW, .needs = RIGHT_SEE_WORDS}

static const struct api_route routes[] = {
    {"GET",    "/",                      RIGHT_CONNECT,         handle_list_routes,     TAKES_NOTHING},

    {"GET",    "/stream",                RIGHT_MANAGE,          handle_get_stream,      TAKES_NOTHING},
    /* It needs RIGHT_SEE_WORDS for a window, but only once it has found that no stream runs. */
    {"POST",   "/stream",                RIGHT_MANAGE,          handle_start_stream,
     TAKES({"window", .type = API_WINDOW}, {"require_auth", .type = API_BOOLEAN},
           {"view_only", .type = API_BOOLEAN}, {"replace_unused", .type = API_BOOLEAN})},
    {"PATCH",  "/stream",                RIGHT_MANAGE | RIGHT_SEE_WORDS, handle_switch_stream,
     TAKES({"window", API_WINDOW, .required = true})},
    {"DELETE", "/stream",                RIGHT_MANAGE,          handle_stop_stream,     TAKES_NOTHING},

    {"GET",    "/links",                 RIGHT_MANAGE,          handle_list_links,      TAKES_NOTHING, LARGE},
    {"POST",   "/links",                 RIGHT_MANAGE,          handle_make_link,
     TAKES({"role", API_TEXT, .required = true, .max = 80},
           {"ttl_s", API_NUMBER, .min = 0.001, .max = YEAR_S},
           {"label", API_TEXT, .max = LINK_MAX_LABEL},
           {"single_use", .type = API_BOOLEAN}, {"files", .type = API_BOOLEAN}, WINDOW,
           {"recording", API_TEXT, .max = API_ID_SIZE - 1, .needs = RIGHT_RECORD})},
    {"DELETE", "/links/{id}",            RIGHT_MANAGE,          handle_revoke_link,     TAKES_NOTHING},

    {"GET",    "/viewers",               RIGHT_MANAGE,          handle_list_viewers,    TAKES_NOTHING, LARGE},
    {"DELETE", "/viewers/{id}",          RIGHT_MANAGE,          handle_remove_viewer,   TAKES_NOTHING},
    {"GET",    "/metrics",               RIGHT_MANAGE,          handle_metrics,         TAKES_NOTHING,
     .is_monitoring = true},
    {"GET",    "/events",                RIGHT_MANAGE,          handle_list_events,
     TAKES({"after", API_INTEGER, .max = API_MAX_WHOLE}, WAIT), LARGE},

    {"GET",    "/control",               RIGHT_SEE_TURN,        handle_get_control,     TAKES(WAIT)},
    {"POST",   "/control/requests",      RIGHT_ASK_FOR_PERSON,  handle_make_request,
     TAKES({"reason", API_TEXT, .required = true, .max = REQUEST_MAX_REASON},
           {"timeout_s", API_NUMBER, .min = 0.001, .max = DAY_S}, {"private", .type = API_BOOLEAN},
           {"keep_curtain", .type = API_BOOLEAN})},
    {"GET",    "/control/requests/{id}", RIGHT_SEE_TURN,        handle_get_request,     TAKES(WAIT)},
    {"DELETE", "/control/requests/{id}", RIGHT_ASK_FOR_PERSON,  handle_cancel_request,  TAKES_NOTHING},
    {"POST",   "/control/release",       RIGHT_MANAGE,          handle_release_control, TAKES_NOTHING},

    {"GET",    "/windows",               RIGHT_SEE_WORDS,       handle_list_windows,
     TAKES({"class", API_TEXT, .max = 1024}, {"title", API_TEXT, .max = 1024}, WAIT), LARGE},
    {"GET",    "/clipboard",             RIGHT_READ_CLIPBOARD,  handle_get_clipboard,   TAKES_NOTHING, LARGE},
    {"PUT",    "/clipboard",             RIGHT_WRITE_CLIPBOARD, handle_put_clipboard,
     TAKES({"text", API_TEXT, .required = true, .max = 3 * CLIPBOARD_MAX_TEXT})},
    {"POST",   "/input",                 RIGHT_SEND_INPUT,      handle_input,
     TAKES({"actions", API_LIST, .required = true}, WINDOW, SIZE, EPOCH), .on_locked = describe_input_progress},
    {"POST",   "/computer",              RIGHT_SEND_INPUT | RIGHT_SEE_PIXELS, handle_computer,
     TAKES({"dialect", API_TEXT, .required = true, .max = 80}, {"action", API_ANY, .required = true},
           SIZE, EPOCH, {"settle_ms", API_NUMBER, .min = 1, .max = 60000}),
     .on_locked = describe_computer_progress, LARGE},
    {"GET",    "/screen",                RIGHT_CONNECT,         handle_get_screen,      TAKES_NOTHING,
     GIVES({"pointer", RIGHT_SEE_PIXELS})},
    {"GET",    "/screenshot",            RIGHT_SEE_PIXELS,      handle_screenshot,
     TAKES({"format", API_TEXT, .max = 80}, {"quality", API_INTEGER, .min = 1, .max = 100},
           WINDOW, {"pointer", .type = API_BOOLEAN}, SIDE("width"), SIDE("height"), {"region", API_TEXT, .max = 80},
           {"settle_ms", API_NUMBER, .max = 60000}, {"timeout_ms", API_NUMBER, .max = 120000}), LARGE},
    {"POST",   "/launch",                RIGHT_RUN_PROGRAMS,    handle_launch,
     TAKES({"command", API_LIST, .required = true}, {"wait_s", API_NUMBER, .max = API_MAX_WAIT_S}),
     .on_locked = describe_launch_progress},

    {"GET",    "/page",                  RIGHT_READ_PAGE,       handle_read_page,       TAKES(READING), LARGE},
    {"POST",   "/page",                  RIGHT_DRIVE_PAGE | RIGHT_READ_PAGE, handle_navigate,
     TAKES({"url", API_TEXT, .max = 512 * 1024}, {"go", API_TEXT, .max = 80}, {"new_tab", .type = API_BOOLEAN}, READING), LARGE},

    {"GET",    "/commands",              RIGHT_SEE_COMMANDS,    handle_list_commands,   TAKES_NOTHING, LARGE},
    /* Once the command has started, waiting for it needs only RIGHT_SEE_COMMANDS. */
    {"POST",   "/commands",              RIGHT_RUN_COMMANDS,    handle_run_command,
     TAKES({"command", API_ANY, .required = true}, {"cwd", API_TEXT, .max = PATH_MAX - 1}, {"env", .type = API_ANY},
           STDIN, {"keep_stdin_open", .type = API_BOOLEAN}, {"timeout_s", API_NUMBER, .max = YEAR_S},
           {"background", .type = API_BOOLEAN}, {"hold_output", .type = API_BOOLEAN}, ENCODING), LARGE},
    {"GET",    "/commands/{id}",         RIGHT_SEE_COMMANDS,    handle_get_command,
     TAKES({"after", API_INTEGER, .max = API_MAX_WHOLE}, WAIT, ENCODING), LARGE},
    {"DELETE", "/commands/{id}",         RIGHT_RUN_COMMANDS,    handle_kill_command,    TAKES_NOTHING},
    {"POST",   "/commands/{id}/stdin",   RIGHT_RUN_COMMANDS,    handle_write_to_command,
     TAKES(STDIN, {"close", .type = API_BOOLEAN})},

    {"GET",    "/files",                 RIGHT_READ_FILES,      handle_download,        TAKES(PATH("path"))},
    {"PUT",    "/files",                 RIGHT_WRITE_FILES,     handle_upload,
     TAKES(PATH("path"), {"overwrite", .type = API_BOOLEAN}), .has_query = true, .streams_body = true},
    {"DELETE", "/files",                 RIGHT_WRITE_FILES,     handle_remove_file,
     TAKES(PATH("path"), {"recursive", .type = API_BOOLEAN}), .has_query = true},
    {"GET",    "/files/list",            RIGHT_READ_FILES,      handle_list_files,
     TAKES(PATH("path"), {"depth", API_INTEGER, .min = 1, .max = LISTING_MAX_DEPTH}), LARGE},
    {"GET",    "/files/info",            RIGHT_READ_FILES,      handle_get_file_info,   TAKES(PATH("path"))},
    {"POST",   "/files/folder",          RIGHT_WRITE_FILES,     handle_make_folder,     TAKES(PATH("path"))},
    {"POST",   "/files/move",            RIGHT_WRITE_FILES,     handle_move_file,       TAKES(PATH("path"), PATH("to"))},

    {"GET",    "/recordings",            RIGHT_RECORD,          handle_list_recordings, TAKES_NOTHING, LARGE},
    {"POST",   "/recordings",            RIGHT_RECORD,          handle_start_recording,
     TAKES(WINDOW, {"label", API_TEXT, .max = RECORDING_MAX_LABEL})},
    {"GET",    "/recordings/{id}",       RIGHT_RECORD,          handle_get_recording,   TAKES_NOTHING},
    {"DELETE", "/recordings/{id}",       RIGHT_RECORD,          handle_remove_recording, TAKES_NOTHING},
    {"POST",   "/recordings/{id}/stop",  RIGHT_RECORD,          handle_stop_recording,  TAKES_NOTHING},
    {"GET",    "/recordings/{id}/" VIDEO_NAME,    RIGHT_READ_RECORDINGS, handle_get_video,    TAKES_NOTHING},
    {"GET",    "/recordings/{id}/" TIMELINE_NAME, RIGHT_READ_RECORDINGS, handle_get_timeline, TAKES_NOTHING},
};
/* clang-format on */

static void handle_list_routes(struct api_call *call)
{
    json_t *list = json_array();
    for (const struct api_route *route = routes; route < routes + ARRAY_LENGTH(routes); route++) {
        json_t *names = json_array();
        for (const struct api_field *field = route->fields; field->name; field++)
            json_array_append_new(names, json_string(field->name));
        json_array_append_new(list, json_pack("{ss ss so}", "method", route->method, "path",
                                              route->path, "fields", names));
    }
    api_answer(call, 200, json_pack("{ss so}", "version", PORTHOLE_VERSION, "routes", list));
}

bool api_takes_query(const struct api_route *route)
{
    return route->has_query || strcmp(route->method, "GET") == 0;
}

size_t api_max_body(const struct api_route *route)
{
    size_t size = API_MAX_BODY;
    for (const struct api_field *field = route->fields; field->name; field++)
        if (field->type == API_TEXT)
            size = MAX(size, (size_t)field->max);
    return size;
}

/* Whether the path fits the pattern. If so, `id` gets what stands for any {id}. */
static bool match(const char *pattern, const char *path, char id[static API_ID_SIZE])
{
    size_t fixed = strcspn(pattern, "{");
    if (strncmp(pattern, path, fixed) != 0)
        return false;
    const char *rest = path + fixed;
    size_t length = strcspn(rest, "/");
    snprintf(id, API_ID_SIZE, "%.*s", (int)length, rest);
    if (!pattern[fixed])
        return !*rest;
    return length > 0 && strcmp(pattern + fixed + strlen("{id}"), rest + length) == 0;
}

bool api_find_route(struct api_call *call, const char *method, const char *path)
{
    char allowed[48] = "";
    for (const struct api_route *route = routes; route < routes + ARRAY_LENGTH(routes); route++) {
        if (!match(route->path, *path ? path : "/", call->id))
            continue;
        if (strcmp(route->method, method) == 0) {
            call->route = route;
            return true;
        }
        size_t length = strlen(allowed);
        snprintf(allowed + length, sizeof allowed - length, "%s%s", length ? ", " : "",
                 route->method);
    }
    if (!allowed[0])
        return api_fail(call, 404, "route_not_found",
                        "there is no route %s; GET " API_PREFIX " lists them", path);
    api_add_header(call, "Allow: %s", allowed);
    return api_fail(call, 405, "method_not_allowed", "%s takes %s, not %s", path, allowed, method);
}
