/*
 * display/window_tree.h: every window of the display at one moment.
 *
 * It is plain data: nothing here talks to X.
 */
#pragma once

#include "screen/region.h"
#include "util/error.h"

/* The most windows that a tree holds. The shallowest are kept. */
enum {
    WINDOW_TREE_MAX_WINDOWS = 4096
};

/* Stands in place of a window's id in a tree's `focus`. X has the same number for it. */
enum {
    FOCUS_FOLLOWS_POINTER = 1
};

struct window {
    uint32_t id;
    struct window *parent; /* NULL for a child of the root */
    struct window *top;    /* that child of the root: its frame, or itself */
    struct window *app;    /* the application window that it is, is part of, or frames; or NULL */

    box_t box; /* on the screen, inside its border */
    int border;
    int depth;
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
    uint32_t transient_for;
    bool has_pop_up_role;
    bool is_notification;
    box_t content; /* relative to `box`: all of it but a shadow that it draws around itself */
    bool is_shaped;
    region_t shape; /* relative to `box` */
};

struct window_tree {
    struct window *windows; /* parents before children, and siblings from the bottom up */
    int count;
    uint32_t focus;
    int pointer_x;
    int pointer_y;
    uint32_t top_under_pointer;
    bool has_window_manager;
};

void window_tree_free(struct window_tree *self);

const struct window *window_tree_find(const struct window_tree *self, uint32_t id);

/* The application window for the id of itself, a child or its frame, or for WINDOW_ID_ACTIVE. */
const struct window *window_tree_find_app(const struct window_tree *self, uint32_t id);

/* Whether the window is showing or minimised, rather than withdrawn or never shown. */
bool window_is_open(const struct window *self);

/* Whether a task bar would list the window. */
bool window_tree_lists(const struct window_tree *self, const struct window *window);

/* The box of the window's content, on the screen. */
box_t window_content(const struct window *self);

/* The application window that has exactly this id, if it is open; or NULL. */
const struct window *window_tree_find_open(const struct window_tree *self, uint32_t id);

/* Finds a window as window_tree_find_app does. Returns NULL and an error unless it is open. */
const struct window *window_tree_choose(const struct window_tree *self, uint32_t id,
                                        struct error *error);
