#include "x11/window/prepare_for_input.h"

#include "x11/window/activate.h"
#include "x11/window/window_group_rule.h"

static bool has_focus(const struct x11_display *display, const struct window *window)
{
    const struct window_tree *tree = display->watcher.tree;
    const struct window *focused = window_tree_find_app(tree, tree->focus);
    struct x11_group_members group = {tree, &window, 1, x11_id_mask(&display->connection)};
    return focused && (focused == window || x11_belongs_to_group(&group, focused, false));
}

static bool is_covered(const struct x11_display *display, const struct window *window, box_t box)
{
    struct x11_cover cover =
        x11_find_cover(display->watcher.tree, window, x11_id_mask(&display->connection));
    region_clip(&cover.by_others, box);
    bool covered = !region_is_empty(&cover.by_others);
    x11_cover_destroy(&cover);
    return covered;
}

enum window_readiness x11_prepare_for_input(struct x11_display *display,
                                            const struct window *window, box_t reach,
                                            bool needs_focus, uint64_t elapsed_us)
{
    box_t content = window_content(window);
    box_t screen = display->capture.screen;
    reach = box_shifted(reach, content.x1, content.y1);
    bool is_off_screen = !box_is_empty(reach) && !box_contains(screen, reach);
    bool is_hidden = is_covered(display, window, reach);
    if (window->is_viewable && !is_off_screen && !is_hidden &&
        (has_focus(display, window) || (!needs_focus && elapsed_us > X11_FOCUS_TIMEOUT_US)))
        return WINDOW_READY;
    if (elapsed_us > X11_ACTIVATE_TIMEOUT_US)
        return WINDOW_UNREACHABLE;

    bool insists = elapsed_us > X11_FOCUS_TIMEOUT_US / 2;
    bool may_be_under_panel = is_hidden && elapsed_us > X11_FOCUS_TIMEOUT_US;
    if (window->is_viewable && (is_off_screen || may_be_under_panel)) {
        int x = reach.x1 < X11_PANEL_MARGIN ? reach.x1 : reach.x2 - 1;
        int y = reach.y1 < X11_PANEL_MARGIN ? reach.y1 : reach.y2 - 1;
        x11_bring_on_screen(&display->connection, &display->watcher, window, screen, x, y,
                            x - window->box.x1, y - window->box.y1);
    }
    x11_activate(&display->connection, &display->watcher, window, insists);
    x11_flush(&display->connection);
    return WINDOW_NOT_READY_YET;
}
