/* display/tree.h: every window of the display at one moment. Plain data: nothing here talks to X.
 */
#pragma once

#include <xcb/xproto.h>

#include "screen/region.h"

enum {
    X11_TREE_MAX_WINDOWS = 4096
}; /* the shallowest are kept */

struct x11_window {
    xcb_window_t id;
    struct x11_window *parent; /* NULL for a child of the root */
    struct x11_window *top;    /* that child of the root: its frame, or itself */
    struct x11_window *app; /* the application window that it is, is part of, or frames; or NULL */

    box_t box; /* on the screen, inside its border */
    int border;
    bool is_viewable;
    bool is_input_only;
    bool is_override_redirect; /* as menus and tooltips are */
    bool has_wm_state;
    bool is_managed; /* a window manager has it, shown or minimised */

    /* The rest is known only where `app` is the window itself. Texts are valid UTF-8. */
    char *title;
    char *class_name;
    char *instance_name;
    uint32_t pid; /* as it claims; 0 if it does not */
    xcb_window_t transient_for;
    bool has_pop_up_role;
    bool is_notification;
    box_t content; /* relative to `box`: all of it but a shadow that it draws around itself */
    bool is_shaped;
    region_t shape; /* relative to `box` */
};

struct x11_tree {
    struct x11_window *windows; /* parents before children, and siblings from the bottom up */
    int count;
    xcb_window_t focus;
    int pointer_x;
    int pointer_y;
    xcb_window_t top_under_pointer;
    bool has_window_manager;
};

void x11_tree_free(struct x11_tree *self);

const struct x11_window *x11_tree_find(const struct x11_tree *self, xcb_window_t id);

/* The application window for the id of itself, a child or its frame, or for X11_ACTIVE_WINDOW. */
const struct x11_window *x11_tree_find_app(const struct x11_tree *self, xcb_window_t id);

/* Whether it is showing or minimised, rather than withdrawn or never shown. */
bool x11_window_is_open(const struct x11_window *self);

/* Whether a task bar would list it. */
bool x11_tree_lists(const struct x11_tree *self, const struct x11_window *window);

/* Its content, on the screen. */
box_t x11_window_content(const struct x11_window *self);

/* The application window that has exactly this id, if it is open; or NULL. */
const struct x11_window *x11_tree_find_open(const struct x11_tree *self, xcb_window_t id);
