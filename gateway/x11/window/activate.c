#include "x11/window/activate.h"

enum {
    /* Marks a request as on the user's behalf, which a window manager does not second-guess. */
    FROM_PAGER = 2,
};

static void ask_window_manager(struct x11_connection *connection, xcb_window_t window,
                               xcb_atom_t request, uint32_t first, int second, int third)
{
    xcb_client_message_event_t message = {
        .response_type = XCB_CLIENT_MESSAGE,
        .format = 32,
        .window = window,
        .type = request,
        .data.data32 = {first, (uint32_t)second, (uint32_t)third},
    };
    xcb_send_event(connection->xcb, false, connection->screen->root,
                   XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY,
                   (const char *)&message);
}

static bool is_managed(const struct x11_tree_watcher *watcher, const struct window *window)
{
    return watcher->tree->has_window_manager && window->is_managed;
}

void x11_activate(struct x11_connection *connection, const struct x11_tree_watcher *watcher,
                  const struct window *window, bool insists)
{
    xcb_connection_t *xcb = connection->xcb;
    if (!window || !window_is_open(window)) /* its program has hidden it, and that stands */
        return;
    if (is_managed(watcher, window))
        ask_window_manager(connection, window->id, watcher->atoms[ATOM_NET_ACTIVE_WINDOW],
                           FROM_PAGER, XCB_CURRENT_TIME, 0);
    if (is_managed(watcher, window) && !insists)
        return;
    uint32_t above = XCB_STACK_MODE_ABOVE;
    xcb_map_window(xcb, window->id);
    xcb_configure_window(xcb, window->id, XCB_CONFIG_WINDOW_STACK_MODE, &above);
    xcb_set_input_focus(xcb, XCB_INPUT_FOCUS_PARENT, window->id, XCB_CURRENT_TIME);
}

/* Where the window's edge is to be, along one axis, for `point` to be clear of the margins. */
static int place(int edge, int length, int point, int screen_length)
{
    if (length <= screen_length)
        edge = CLAMP(edge, 0, screen_length - length);
    int margin = MIN(X11_PANEL_MARGIN, screen_length / 4);
    return CLAMP(edge + point, margin, screen_length - 1 - margin) - point;
}

void x11_bring_on_screen(struct x11_connection *connection, const struct x11_tree_watcher *watcher,
                         const struct window *window, box_t screen, int screen_x, int screen_y,
                         int x, int y)
{
    enum {
        HAS_X = 1 << 8,
        HAS_Y = 1 << 9,
        SOURCE_SHIFT = 12
    };
    if (!window)
        return;
    int32_t corner[] = {place(screen_x - x, box_width(window->box), x, screen.x2) - window->border,
                        place(screen_y - y, box_height(window->box), y, screen.y2) -
                            window->border};
    if (is_managed(watcher, window))
        ask_window_manager(connection, window->id, watcher->atoms[ATOM_NET_MOVERESIZE_WINDOW],
                           XCB_GRAVITY_STATIC | HAS_X | HAS_Y | FROM_PAGER << SOURCE_SHIFT,
                           corner[0], corner[1]);
    else
        xcb_configure_window(connection->xcb, window->id, XCB_CONFIG_WINDOW_X | XCB_CONFIG_WINDOW_Y,
                             corner);
}
