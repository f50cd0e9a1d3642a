/*
 * api/core/guards.h: what a handler requires before it acts.
 *
 * When one of these returns false or NULL, the handler returns too. The call is then answered, or
 * it is held and the handler will be run again.
 */
#pragma once

#include "api/core/call.h"

/* Requires rights. Those in the route's row are checked before the handler runs. */
bool require_rights(struct api_call *call, rights_t needed);

/* Requires that no flag has turned any of these rights off. */
bool require_feature(struct api_call *call, rights_t rights);

/* Requires that the call could be held, for a handler that is about to start something. */
bool require_room_to_wait(struct api_call *call);
bool require_stream(struct api_call *call);
bool require_display(struct api_call *call);

/* Gives the windows as they are after the request came. */
const struct window_tree *require_windows(struct api_call *call);

/* Finds the window that the `window` field names. Sets `*window` to NULL if it names none. */
bool require_window(struct api_call *call, const struct window **window);

/* Reads the `command` field, which is to be a list, into an empty list of arguments. */
bool require_arguments(struct api_call *call, struct string_list *arguments);
