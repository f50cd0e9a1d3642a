#include "x11/window/prepare_for_input.h"

#include "x11/window/activate.h"
#include "x11/window/window_group_rule.h"

static bool has_focus(const struct window_tree *tree, const struct window *window, uint32_t id_mask)
{
    const struct window *focused = window_tree_find_app(tree, tree->focus);
    struct x11_group_members group = {tree, &window, 1, id_mask};
    return focused && (focused == window || x11_belongs_to_group(&group, focused, false));
}

static bool is_covered(const struct window_tree *tree, const struct window *window,
                       uint32_t id_mask, box_t box)
{
    region_t cover = x11_find_cover(tree, window, id_mask);
    region_clip(&cover, box);
    bool covered = !region_is_empty(&cover);
    region_destroy(&cover);
    return covered;
}

enum window_readiness x11_prepare_for_input(const struct x11_capture *capture,
                                            const struct x11_tree_watcher *watcher,
                                            const struct window *window, box_t reach,
                                            bool needs_focus, uint64_t elapsed_us)
{
    struct x11_connection *connection = capture->connection;
    uint32_t id_mask = x11_id_mask(connection);
    box_t content = window_content(window);
    box_t screen = capture->screen;
    reach = box_shifted(reach, content.x1, content.y1);
    bool is_off_screen = !box_is_empty(reach) && !box_contains(screen, reach);
    bool is_hidden = is_covered(watcher->tree, window, id_mask, reach);
    if (window->is_viewable && !is_off_screen && !is_hidden &&
        (has_focus(watcher->tree, window, id_mask) ||
         (!needs_focus && elapsed_us > X11_FOCUS_TIMEOUT_US)))
        return WINDOW_READY;
    if (elapsed_us > X11_ACTIVATE_TIMEOUT_US)
        return WINDOW_UNREACHABLE;

    bool insists = elapsed_us > X11_FOCUS_TIMEOUT_US / 2;
    bool may_be_under_panel = is_hidden && elapsed_us > X11_FOCUS_TIMEOUT_US;
    if (window->is_viewable && (is_off_screen || may_be_under_panel)) {
        int x = reach.x1 < X11_PANEL_MARGIN ? reach.x1 : reach.x2 - 1;
        int y = reach.y1 < X11_PANEL_MARGIN ? reach.y1 : reach.y2 - 1;
        x11_bring_on_screen(connection, watcher, window, screen, x, y, x - window->box.x1,
                            y - window->box.y1);
    }
    x11_activate(connection, watcher, window, insists);
    x11_flush(connection);
    return WINDOW_NOT_READY_YET;
}
