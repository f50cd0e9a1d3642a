/* x11/window/window_group.h: the streamed window and those that belong to it, kept up to date. */
#pragma once

#include "x11/capture/capture.h"
#include "x11/window/backing.h"
#include "x11/window/tree_watcher.h"

enum {
    X11_WINDOW_GROUP_MAX = X11_MAX_LAYERS
};

struct x11_member {
    xcb_window_t id;
    xcb_window_t top;
    bool is_popup; /* override-redirect */
    bool is_viewable;
    unsigned check; /* the request that confirms that it was still there when it was adopted */
    struct x11_backing backing;
    box_t shown; /* where the last layout put its content in the picture */
};

struct x11_window_group {
    struct x11_connection *connection;
    struct x11_tree_watcher *watcher;
    int shape_event; /* -1 without the extension */

    struct x11_member members[X11_WINDOW_GROUP_MAX]; /* the streamed window first */
    int count;                                       /* 0 while the desktop is streamed */
    bool is_closed;
    bool has_shrunk; /* since the last layout */

    bool has_focus;
    bool keyboard_is_grabbed;   /* by a window that is not a member */
    uint64_t focus_known_until; /* the last scan that is older than what events have told us */

    /* The windows that appeared while the group had the focus, and are yet to be judged. */
    xcb_window_t newcomers[32];
    unsigned next_newcomer;
};

/* Sets up an empty window group. Blocks. */
void x11_window_group_init(struct x11_window_group *self, struct x11_connection *connection,
                           struct x11_tree_watcher *watcher);

/* Starts the group afresh with this window of the newest tree, or empties it for NULL. */
void x11_window_group_set_leader(struct x11_window_group *self, const struct window *window);

void x11_window_group_on_event(struct x11_window_group *self, const xcb_generic_event_t *event);
void x11_window_group_on_tree(struct x11_window_group *self);

/* The member whose window is `id` or has it as a part; or NULL. */
const struct x11_member *x11_window_group_find(const struct x11_window_group *self,
                                               xcb_window_t id);

/* The member's window in the newest tree, or NULL. */
const struct window *x11_window_group_window(const struct x11_window_group *self,
                                             const struct x11_member *member);

bool x11_window_group_has_popup(const struct x11_window_group *self);

/* Whether `id` was made by an X connection that also made a member. */
bool x11_window_group_made(const struct x11_window_group *self, uint32_t id);
