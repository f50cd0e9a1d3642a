#include "api/routes.h"

#include <string.h>

#include "api/api.h"

#define WAIT                                                                                       \
    {                                                                                              \
        "wait", API_NUMBER, .min = 0, .max = API_MAX_WAIT_S                                        \
    }

#define DAY_S (24 * 3600)
#define YEAR_S (365 * DAY_S)

static api_handler handle_list_routes;

/* clang-format off */
static const struct api_route routes[] = {
    {"GET",    "/",                      ANY_TOKEN, handle_list_routes,     TAKES_NOTHING},

    {"GET",    "/stream",                APP_ONLY,  handle_get_stream,      TAKES_NOTHING},
    {"POST",   "/stream",                APP_ONLY,  handle_start_stream,
     TAKES({"window", .type = API_WINDOW}, {"require_auth", .type = API_BOOLEAN},
           {"view_only", .type = API_BOOLEAN}, {"replace_unused", .type = API_BOOLEAN})},
    {"PATCH",  "/stream",                APP_ONLY,  handle_switch_stream,
     TAKES({"window", API_WINDOW, .required = true})},
    {"DELETE", "/stream",                APP_ONLY,  handle_stop_stream,     TAKES_NOTHING},

    {"GET",    "/links",                 APP_ONLY,  handle_list_links,      TAKES_NOTHING},
    {"POST",   "/links",                 APP_ONLY,  handle_make_link,
     TAKES({"role", API_TEXT, .required = true, .max = 80},
           {"ttl_s", API_NUMBER, .min = 0.001, .max = YEAR_S},
           {"label", API_TEXT, .max = LINK_MAX_LABEL},
           {"single_use", .type = API_BOOLEAN}, {"window", .type = API_WINDOW})},
    {"DELETE", "/links/{id}",            APP_ONLY,  handle_revoke_link,     TAKES_NOTHING},

    {"GET",    "/viewers",               APP_ONLY,  handle_list_viewers,    TAKES_NOTHING},
    {"DELETE", "/viewers/{id}",          APP_ONLY,  handle_remove_viewer,   TAKES_NOTHING},
    {"GET",    "/metrics",               APP_ONLY,  handle_metrics,         TAKES_NOTHING},
    {"GET",    "/events",                APP_ONLY,  handle_list_events,
     TAKES({"after", API_INTEGER, .max = API_MAX_WHOLE}, WAIT)},

    {"GET",    "/control",               ANY_TOKEN, handle_get_control,     TAKES(WAIT)},
    {"POST",   "/control/requests",      ANY_TOKEN, handle_make_request,
     TAKES({"reason", API_TEXT, .required = true, .max = REQUEST_MAX_REASON},
           {"timeout_s", API_NUMBER, .min = 0.001, .max = DAY_S}, {"private", .type = API_BOOLEAN})},
    {"GET",    "/control/requests/{id}", ANY_TOKEN, handle_get_request,     TAKES(WAIT)},
    {"DELETE", "/control/requests/{id}", ANY_TOKEN, handle_cancel_request,  TAKES_NOTHING},
    {"POST",   "/control/release",       APP_ONLY,  handle_release_control, TAKES_NOTHING},

    {"GET",    "/windows",               ANY_TOKEN, handle_list_windows,
     TAKES({"class", API_TEXT, .max = 1024}, {"title", API_TEXT, .max = 1024}, WAIT)},
    {"GET",    "/clipboard",             ANY_TOKEN, handle_get_clipboard,   TAKES_NOTHING},
    {"PUT",    "/clipboard",             ANY_TOKEN, handle_put_clipboard,
     TAKES({"text", API_TEXT, .required = true, .max = 3 * CLIPBOARD_MAX_TEXT})},
    {"POST",   "/input",                 ANY_TOKEN, handle_input,
     TAKES({"actions", API_LIST, .required = true}, {"window", .type = API_WINDOW})},
    {"GET",    "/screen",                ANY_TOKEN, handle_get_screen,      TAKES_NOTHING},
    {"GET",    "/screenshot",            ANY_TOKEN, handle_screenshot,
     TAKES({"format", API_TEXT, .max = 80}, {"quality", API_INTEGER, .min = 1, .max = 100},
           {"window", .type = API_WINDOW}, {"pointer", .type = API_BOOLEAN},
           {"settle_ms", API_NUMBER, .max = 60000}, {"timeout_ms", API_NUMBER, .max = 120000})},
    {"POST",   "/launch",                ANY_TOKEN, handle_launch,
     TAKES({"command", API_LIST, .required = true}, {"wait_s", API_NUMBER, .max = API_MAX_WAIT_S})},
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

size_t api_max_body(const struct api_route *route)
{
    size_t size = API_MAX_BODY;
    for (const struct api_field *field = route->fields; field->name; field++)
        if (field->type == API_TEXT)
            size = MAX(size, (size_t)field->max);
    return size;
}

/* What stands for {id}, which is "" if the pattern has none; or NULL if the path is another. */
static const char *match(const char *pattern, const char *path)
{
    size_t fixed = strcspn(pattern, "{");
    if (strncmp(pattern, path, fixed) != 0)
        return NULL;
    const char *rest = path + fixed;
    bool fits = pattern[fixed] ? *rest && !strchr(rest, '/') : !*rest;
    return fits ? rest : NULL;
}

bool api_find_route(struct api_call *call, const char *method, const char *path)
{
    char allowed[48] = "";
    for (const struct api_route *route = routes; route < routes + ARRAY_LENGTH(routes); route++) {
        const char *id = match(route->path, *path ? path : "/");
        if (id && strcmp(route->method, method) == 0) {
            call->route = route;
            snprintf(call->id, sizeof call->id, "%s", id);
            return true;
        }
        size_t length = strlen(allowed);
        if (id)
            snprintf(allowed + length, sizeof allowed - length, "%s%s", length ? ", " : "",
                     route->method);
    }
    if (!allowed[0])
        return api_fail(call, 404, "route_not_found",
                        "there is no route %s; GET " API_PREFIX " lists them", path);
    snprintf(call->header, sizeof call->header, "Allow: %s\r\n", allowed);
    return api_fail(call, 405, "method_not_allowed", "%s takes %s, not %s", path, allowed, method);
}
