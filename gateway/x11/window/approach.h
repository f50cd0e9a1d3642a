/* x11/window/approach.h: gets any window ready for the agent's input, one survey after another. */
#pragma once

#include "x11/display.h"

enum x11_approach {
    X11_APPROACH_READY,
    X11_APPROACH_UNDER_WAY, /* ask again after the next survey */
    X11_APPROACH_FAILED,
};

/*
 * Ready is having the focus, with `reach`, a box in the window's content, on the screen and under
 * nothing but the window's own menus and dialogs. The window is from the newest tree.
 */
enum x11_approach x11_approach(struct x11_display *display, const struct x11_window *window,
                               box_t reach, bool needs_focus, uint64_t elapsed_us);
