/*
 * x11/window/first_paint.h: waits for a window to paint its first pixmap, which was wiped.
 *
 * Without the wait, a viewer would see the window black for a moment: at a switch, and whenever a
 * menu opens.
 */
#pragma once

#include "x11/capture/capture.h"

struct x11_first_paint {
    const struct x11_capture *capture;
    struct callback on_over;
    xcb_damage_damage_t damage; /* XCB_NONE once the program has begun to paint */
    unsigned after;             /* the request after which damage is the program's */
    struct timer over;
};

/* Starts to wait for this window, in place of any other. The caller flushes. */
void x11_first_paint_await(struct x11_first_paint *self, xcb_window_t window);
void x11_first_paint_on_event(struct x11_first_paint *self, const xcb_generic_event_t *event);

/* Stops waiting, without a call of `on_over`. */
void x11_first_paint_stop(struct x11_first_paint *self);

static inline bool x11_first_paint_is_awaited(const struct x11_first_paint *self)
{
    return timer_is_running(&self->over);
}
