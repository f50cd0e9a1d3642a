/* x11/window/prepare_for_input.h: gets any window ready for the agent's input, one survey after
 * another. */
#pragma once

#include "x11/display.h"

enum window_readiness {
    WINDOW_READY,
    WINDOW_NOT_READY_YET, /* ask again after the next survey */
    WINDOW_UNREACHABLE,
};

/*
 * Ready is having the focus, with `reach`, a box in the window's content, on the screen and under
 * nothing but the window's own menus and dialogs. The window is from the newest tree.
 */
enum window_readiness x11_prepare_for_input(struct x11_display *display,
                                            const struct window *window, box_t reach,
                                            bool needs_focus, uint64_t elapsed_us);
