/* api/routes.h: the one table of what the API offers. docs/openapi.yaml is tested against it. */
#pragma once

#include "api/fields.h"

typedef void api_handler(struct api_call *call);

struct api_route {
    const char *method;
    const char *path; /* under API_PREFIX; a last part of {id} stands for anything */
    enum {
        APP_ONLY,
        ANY_TOKEN
    } callers; /* the agent's token may only see, act, and ask for a person */
    api_handler *handle;
    const struct api_field *fields; /* in the query of a GET, and otherwise in the body */
};

/* In bytes: room for the longest text that the route takes, with some of it escaped. */
size_t api_max_body(const struct api_route *route);

/* Sets the call's route and id, or else answers it with 404 or 405. */
bool api_find_route(struct api_call *call, const char *method, const char *path);

api_handler handle_get_stream, handle_start_stream, handle_switch_stream, handle_stop_stream;
api_handler handle_list_links, handle_make_link, handle_revoke_link;
api_handler handle_list_viewers, handle_remove_viewer;
api_handler handle_list_events, handle_metrics;
api_handler handle_list_windows;
api_handler handle_get_clipboard, handle_put_clipboard;
api_handler handle_get_control, handle_release_control;
api_handler handle_make_request, handle_get_request, handle_cancel_request;
api_handler handle_input, handle_get_screen, handle_screenshot, handle_launch;

/* Shared between handlers. When a require_ function returns false, the call is answered or held. */
json_t *describe_link(const struct api_call *call, const struct link *link);
json_t *describe_event(const struct event *event);
json_t *describe_request(const struct request *request);
bool require_apps_token(struct api_call *call);
bool require_room_to_wait(struct api_call *call);
bool require_agents_turn(struct api_call *call);
bool require_no_private_turn(struct api_call *call);
bool require_stream(struct api_call *call);
bool require_display(struct api_call *call);

/* For the `window` field; NULL if there is none. */
bool require_window(struct api_call *call, const struct window **window);

/* The windows as they are after the request came. NULL if the call is answered or held. */
const struct window_tree *require_windows(struct api_call *call);
