#include "x11/windows_interface.h"

#include "x11/window/prepare_for_input.h"

static struct x11_display *display_of(const struct display_windows *self)
{
    return self->backend;
}

static const struct window_tree *tree(const struct display_windows *self)
{
    return display_of(self)->watcher.tree;
}

static bool await_scan(struct display_windows *self, uint64_t *ticket)
{
    struct x11_tree_watcher *watcher = &display_of(self)->watcher;
    /* A number beyond what was asked for is from before the display was lost. */
    if (*ticket == 0 || *ticket > watcher->wanted)
        *ticket = x11_tree_watcher_scan(watcher);
    return watcher->finished >= *ticket;
}

static void scan_later(struct display_windows *self)
{
    x11_tree_watcher_scan_later(&display_of(self)->watcher);
}

static void set_target(struct display_windows *self, const struct window *window)
{
    struct x11_display *display = display_of(self);
    x11_input_reset(&display->input);
    x11_capture_rest(&display->capture);
    x11_window_group_set_leader(&display->group, window);
    x11_window_group_on_tree(&display->group);
    if (!window)
        x11_capture_show_desktop(&display->capture);
    x11_layout_update(&display->layout);
}

static enum target_state target_state(const struct display_windows *self)
{
    const struct x11_window_group *group = &display_of(self)->group;
    if (group->is_closed)
        return TARGET_CLOSED;
    return group->members[0].is_viewable ? TARGET_SHOWING : TARGET_MINIMISED;
}

static enum window_readiness prepare_for_input(struct display_windows *self,
                                               const struct window *window, box_t reach,
                                               bool needs_focus, uint64_t elapsed_us)
{
    struct x11_display *display = display_of(self);
    return x11_prepare_for_input(&display->capture, &display->watcher, window, reach, needs_focus,
                                 elapsed_us);
}

struct display_windows x11_windows_interface(struct x11_display *display)
{
    return (struct display_windows){
        .backend = display,
        .can_capture_one = display->has_composite,
        .tree = tree,
        .await_scan = await_scan,
        .scan_later = scan_later,
        .set_target = set_target,
        .target_state = target_state,
        .prepare_for_input = prepare_for_input,
    };
}
