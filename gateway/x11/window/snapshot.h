/*
 * x11/window/snapshot.h: frames of the desktop or of any window, whatever is being streamed.
 *
 * A window is never read off the screen, even in plain view. There, other windows show wherever it
 * is translucent, shaped or unpainted, and X does not tell whether it is unpainted.
 */
#pragma once

#include "x11/capture/capture.h"
#include "x11/capture/cursor.h"
#include "x11/capture/pointer.h"
#include "x11/window/backing_cache.h"

/* The snapshots that are open on one display. */
struct x11_snapshots {
    const struct x11_capture *model; /* whose connection and pixel format they share */
    struct x11_tree_watcher *watcher;
    struct x11_backing_cache backings;
    struct x11_spares spares;
    struct x11_cursor *cursor;
    const struct x11_pointer *pointer;
    TAILQ_HEAD(, x11_snapshot) all;
};

/* Sets up for snapshots, with none open. Blocks. */
void x11_snapshots_init(struct x11_snapshots *self, const struct x11_capture *model,
                        const struct x11_window_group *group, struct x11_cursor *cursor,
                        const struct x11_pointer *pointer);
void x11_snapshots_destroy(struct x11_snapshots *self);
void x11_snapshots_on_event(struct x11_snapshots *self, const xcb_generic_event_t *event);

/* Opens a snapshot of the window, or of the desktop for XCB_NONE. */
struct snapshot *x11_snapshots_open(struct x11_snapshots *self, xcb_window_t window,
                                    frame_callback *on_frame, void *context);
