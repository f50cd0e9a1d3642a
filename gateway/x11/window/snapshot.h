/*
 * x11/window/snapshot.h: frames of the desktop or of any window, for the agent, whatever is being
 * streamed.
 *
 * A window that is in plain view is read off the screen. Only one that is covered, or partly off
 * the screen, is given a buffer of its own, and then has to paint what was hidden.
 */
#pragma once

#include "x11/capture/capture.h"
#include "x11/window/backing.h"
#include "x11/window/tree_watcher.h"

struct x11_snapshot {
    struct x11_capture capture;
    const struct x11_tree_watcher *watcher;
    xcb_window_t window;        /* XCB_NONE for the desktop */
    box_t box;                  /* of the picture, on the screen */
    struct x11_backing backing; /* all zero unless it was needed */
    TAILQ_ENTRY(x11_snapshot) entry;
};

struct x11_display;

void x11_snapshot_init(struct x11_snapshot *self, struct x11_display *display, xcb_window_t window,
                       frame_callback *on_frame, void *context);
void x11_snapshot_destroy(struct x11_snapshot *self, struct x11_display *display);

/* At first, and for each new tree. False if the window is not showing. */
bool x11_snapshot_aim(struct x11_snapshot *self);

static inline bool x11_snapshot_needs_repaint(const struct x11_snapshot *self)
{
    return self->backing.window != XCB_NONE;
}
