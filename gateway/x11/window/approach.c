#include "x11/window/approach.h"

#include "x11/window/kinship.h"
#include "x11/window/summon.h"

static bool has_focus(const struct x11_display *display, const struct x11_window *window)
{
    const struct x11_tree *tree = display->surveyor.tree;
    const struct x11_window *focused = x11_tree_find_app(tree, tree->focus);
    struct x11_kin kin = {tree, &window, 1, x11_id_mask(&display->connection)};
    return focused && (focused == window || x11_is_kin(&kin, focused, false));
}

static bool is_covered(const struct x11_display *display, const struct x11_window *window,
                       box_t box)
{
    struct x11_cover cover =
        x11_find_cover(display->surveyor.tree, window, x11_id_mask(&display->connection));
    region_clip(&cover.by_others, box);
    bool covered = !region_is_empty(&cover.by_others);
    x11_cover_destroy(&cover);
    return covered;
}

enum x11_approach x11_approach(struct x11_display *display, const struct x11_window *window,
                               box_t reach, bool needs_focus, uint64_t elapsed_us)
{
    box_t content = x11_window_content(window);
    box_t screen = display->capture.screen;
    reach = box_shifted(reach, content.x1, content.y1);
    bool is_off_screen = !box_is_empty(reach) && !box_contains(screen, reach);
    bool is_hidden = is_covered(display, window, reach);
    if (window->is_viewable && !is_off_screen && !is_hidden &&
        (has_focus(display, window) || (!needs_focus && elapsed_us > X11_FOCUS_PATIENCE_US)))
        return X11_APPROACH_READY;
    if (elapsed_us > X11_SUMMON_PATIENCE_US)
        return X11_APPROACH_FAILED;

    bool insists = elapsed_us > X11_FOCUS_PATIENCE_US / 2;
    bool may_be_under_panel = is_hidden && elapsed_us > X11_FOCUS_PATIENCE_US;
    if (window->is_viewable && (is_off_screen || may_be_under_panel)) {
        int x = reach.x1 < X11_PANEL_MARGIN ? reach.x1 : reach.x2 - 1;
        int y = reach.y1 < X11_PANEL_MARGIN ? reach.y1 : reach.y2 - 1;
        x11_bring_on_screen(&display->connection, &display->surveyor, window, screen, x, y,
                            x - window->box.x1, y - window->box.y1);
    }
    x11_summon(&display->connection, &display->surveyor, window, insists);
    x11_flush(&display->connection);
    return X11_APPROACH_UNDER_WAY;
}
