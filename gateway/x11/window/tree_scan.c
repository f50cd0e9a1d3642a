#include "x11/window/tree_scan.h"

#include <stdlib.h>

#include "x11/window/properties.h"

struct questions {
    xcb_get_window_attributes_cookie_t attributes;
    xcb_get_geometry_cookie_t geometry;
    xcb_get_property_cookie_t wm_state;
    xcb_query_tree_cookie_t children;
};

static void add_children(struct window_tree *tree, xcb_connection_t *xcb,
                         xcb_query_tree_cookie_t cookie, struct window *parent)
{
    xcb_query_tree_reply_t *reply = xcb_query_tree_reply(xcb, cookie, NULL);
    for (int i = 0; reply && i < reply->children_len && tree->count < WINDOW_TREE_MAX_WINDOWS;
         i++) {
        struct window *child = &tree->windows[tree->count++];
        *child = (struct window){.id = xcb_query_tree_children(reply)[i],
                                 .parent = parent,
                                 .top = parent ? parent->top : child,
                                 .shape = region_empty()};
    }
    free(reply);
}

static void take_answers(struct window *window, xcb_connection_t *xcb,
                         const struct questions *asked)
{
    enum {
        WITHDRAWN = 0
    };
    xcb_get_window_attributes_reply_t *attributes =
        xcb_get_window_attributes_reply(xcb, asked->attributes, NULL);
    xcb_get_geometry_reply_t *geometry = xcb_get_geometry_reply(xcb, asked->geometry, NULL);
    xcb_get_property_reply_t *state = xcb_get_property_reply(xcb, asked->wm_state, NULL);

    if (attributes && geometry && state) {
        box_t parent = window->parent ? window->parent->box : (box_t){0};
        window->border = geometry->border_width;
        window->depth = geometry->depth;
        window->box =
            box_at(parent.x1 + geometry->x + window->border,
                   parent.y1 + geometry->y + window->border, geometry->width, geometry->height);
        window->is_viewable = attributes->map_state == XCB_MAP_STATE_VIEWABLE;
        window->is_input_only = attributes->_class == XCB_WINDOW_CLASS_INPUT_ONLY;
        window->is_override_redirect = attributes->override_redirect;
        window->has_wm_state = state->type != XCB_NONE;
        window->is_managed = x11_property_number(state, 0) != WITHDRAWN;
    }
    free(attributes);
    free(geometry);
    free(state);
}

/* Adds every window to the tree, in one round trip for each level. */
static void walk(struct window_tree *tree, struct x11_connection *connection,
                 const xcb_atom_t *atoms)
{
    xcb_connection_t *xcb = connection->xcb;
    add_children(tree, xcb, xcb_query_tree(xcb, connection->screen->root), NULL);

    for (int first = 0, end; first < tree->count; first = end) {
        end = tree->count;
        struct questions *asked = must_calloc((size_t)(end - first), sizeof *asked);
        for (int i = first; i < end; i++) {
            xcb_window_t id = tree->windows[i].id;
            asked[i - first] = (struct questions){
                xcb_get_window_attributes(xcb, id), xcb_get_geometry(xcb, id),
                xcb_get_property(xcb, false, id, atoms[ATOM_WM_STATE], XCB_ATOM_ANY, 0, 1),
                xcb_query_tree(xcb, id)};
        }
        for (int i = first; i < end; i++) {
            take_answers(&tree->windows[i], xcb, &asked[i - first]);
            add_children(tree, xcb, asked[i - first].children, &tree->windows[i]);
        }
        free(asked);
    }
}

/*
 * Sets each window's `app`. A window manager marks its clients with WM_STATE, and a child of the
 * root with none under it stands alone.
 */
static void find_apps(struct window_tree *tree)
{
    struct window *end = tree->windows + tree->count;
    for (struct window *window = tree->windows; window < end; window++) {
        if (window->parent && window->parent->app)
            window->app = window->parent->app;
        else if (window->has_wm_state)
            window->app = window;
    }
    /* A frame with tabs stands for the client that is on top. */
    for (struct window *window = tree->windows; window < end; window++)
        if (window->app == window && window->top->app != window->top)
            window->top->app = window;
    for (struct window *window = tree->windows; window < end; window++) {
        if (!window->app && !window->parent && !window->is_input_only)
            window->app = window;
        else if (!window->app)
            window->app = window->top->app;
    }
}

static void read_state(struct window_tree *tree, struct x11_connection *connection)
{
    xcb_connection_t *xcb = connection->xcb;
    xcb_window_t root = connection->screen->root;
    xcb_get_input_focus_cookie_t focus_asked = xcb_get_input_focus(xcb);
    xcb_query_pointer_cookie_t pointer_asked = xcb_query_pointer(xcb, root);
    xcb_get_window_attributes_reply_t *attributes =
        xcb_get_window_attributes_reply(xcb, xcb_get_window_attributes(xcb, root), NULL);
    xcb_get_input_focus_reply_t *focus = xcb_get_input_focus_reply(xcb, focus_asked, NULL);
    xcb_query_pointer_reply_t *pointer = xcb_query_pointer_reply(xcb, pointer_asked, NULL);

    tree->focus = focus ? focus->focus : XCB_NONE;
    tree->top_under_pointer = pointer ? pointer->child : XCB_NONE;
    tree->pointer_x = pointer ? pointer->root_x : 0;
    tree->pointer_y = pointer ? pointer->root_y : 0;
    tree->has_window_manager =
        attributes && attributes->all_event_masks & XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT;
    free(attributes);
    free(focus);
    free(pointer);
}

struct window_tree *x11_scan_tree(struct x11_connection *connection, const xcb_atom_t *atoms)
{
    struct window_tree *tree = must_calloc(1, sizeof *tree);
    tree->windows = must_realloc(NULL, WINDOW_TREE_MAX_WINDOWS * sizeof *tree->windows);
    read_state(tree, connection);
    walk(tree, connection, atoms);
    find_apps(tree);
    x11_read_properties(tree, connection, atoms);

    /* The errors about windows that vanished, and events that every client is sent. */
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(connection->xcb));)
        free(event);
    return tree;
}
