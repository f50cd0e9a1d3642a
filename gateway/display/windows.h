/* display/windows.h: the display's windows, and the one that is streamed, which is the target. */
#pragma once

#include "display/window_tree.h"

enum target_state {
    TARGET_SHOWING,
    TARGET_MINIMISED,
    TARGET_CLOSED,
};

enum window_readiness {
    WINDOW_READY,
    WINDOW_NOT_READY_YET, /* ask again after the next scan */
    WINDOW_UNREACHABLE,
};

struct display_windows {
    void *backend;
    bool can_capture_one; /* without it, only the whole desktop can be shown */

    /* The result of the newest scan, which holds until the next; NULL before the first. */
    const struct window_tree *(*tree)(const struct display_windows *self);

    /*
     * Whether the tree is newer than the first call with this ticket, which starts as 0. If not, a
     * scan is under way: ask again after `on_tree`.
     */
    bool (*await_scan)(struct display_windows *self, uint64_t *ticket);

    /* Asks for a scan in a moment, for a caller that waits for some change and will ask again. */
    void (*scan_later)(struct display_windows *self);

    /*
     * From now on frames show this window of the newest tree, or the desktop for NULL, and viewers'
     * input reaches nothing else. No frame of the old target follows, and no input meant for it.
     */
    void (*set_target)(struct display_windows *self, const struct window *window);

    /* What has become of the target. Ask only while that is a window. */
    enum target_state (*target_state)(const struct display_windows *self);

    /*
     * Raises, focuses or moves a window of the newest tree for the agent's input. It is ready once
     * it has the focus, and `reach`, a box in its content, is on the screen and under nothing but
     * its own menus and dialogs. `elapsed_us` is the time since the first try.
     */
    enum window_readiness (*prepare_for_input)(struct display_windows *self,
                                               const struct window *window, box_t reach,
                                               bool needs_focus, uint64_t elapsed_us);
};
