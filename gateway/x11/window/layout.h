/* x11/window/layout.h: arranges a window group into one picture, for the capture to read. */
#pragma once

#include "x11/capture/capture.h"
#include "x11/window/window_group.h"

struct x11_layout {
    struct x11_window_group *group;
    struct x11_capture *capture;
    box_t bounds;      /* of the picture, on the screen */
    int awaited_count; /* of pixmaps being named */
};

/*
 * Arranges the members again; call it after any change of the window group. The picture grows to
 * hold every member, and shrinks back.
 */
void x11_layout_update(struct x11_layout *self);
