/* x11/display.h: one open X display, with everything that reads it and drives it. */
#pragma once

#include "display/display.h"
#include "x11/capture/capture.h"
#include "x11/capture/cursor.h"
#include "x11/capture/pointer.h"
#include "x11/capture/resizer.h"
#include "x11/clipboard/clipboard.h"
#include "x11/input/input.h"
#include "x11/instance_lock.h"
#include "x11/note.h"
#include "x11/window/layout.h"
#include "x11/window/snapshot.h"

struct x11_display {
    struct x11_connection connection;
    struct x11_instance_lock instance_lock;
    struct x11_capture capture;
    struct x11_snapshots snapshots;
    bool has_composite;
    struct x11_tree_watcher watcher;
    struct x11_window_group group;
    struct x11_layout layout;
    struct x11_cursor cursor;
    struct x11_pointer pointer;
    struct x11_resizer resizer;
    struct x11_clipboard clipboard;
    struct x11_input input;
    struct x11_note note;
    struct display_listener listener;
    struct callback on_lost;
    struct callback on_stall; /* set by the owner: `connection.is_stalled` has changed */
};

/* Opens the display. Blocks, and touches no event loop, so that it can run on a worker. */
struct x11_display *x11_display_open(const char *name, enum x11_failure *failure,
                                     struct error *error);

/*
 * Starts to handle the display's events on the loop. `on_lost` is called in place of the
 * listener's, and may close the display.
 */
void x11_display_start(struct x11_display *self, struct loop *loop,
                       struct display_listener listener, struct callback on_lost);
void x11_display_close(struct x11_display *self);
