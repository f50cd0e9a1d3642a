/* x11/window/layout.h: arranges a window group into one picture, for the capture to read. */
#pragma once

#include "x11/capture/capture.h"
#include "x11/window/first_paint.h"
#include "x11/window/window_group.h"

struct x11_layout {
    struct x11_window_group *group;
    struct x11_capture *capture;
    box_t bounds;      /* of the picture, on the screen */
    int awaited_count; /* of pixmaps being named */
    struct x11_first_paint first_paint;

    const uint32_t *buttons_down; /* the input's */
    box_t around_leader;          /* the bounds, from the streamed window's corner */
    bool is_held_back;            /* the bounds would be others, if no button were down */
};

/*
 * Arranges the members again; call it after any change of the window group. The picture grows to
 * hold every member, and shrinks back. While a button is down it only grows to the right and down,
 * so that the pointer's place in it keeps its meaning.
 */
void x11_layout_update(struct x11_layout *self);
