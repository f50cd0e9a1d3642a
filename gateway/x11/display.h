/* x11/display.h: one open X display, with everything that reads it and drives it. */
#pragma once

#include "x11/capture/capture.h"
#include "x11/capture/cursor.h"
#include "x11/capture/pointer.h"
#include "x11/capture/resizer.h"
#include "x11/clipboard/clipboard.h"
#include "x11/input/input.h"
#include "x11/instance_lock.h"
#include "x11/window/layout.h"
#include "x11/window/snapshot.h"

struct x11_display_listener {
    frame_callback *on_frame;
    loop_callback *on_news; /* there may be damage, a new cursor, or a change of the family */
    loop_callback *on_tree; /* the surveyor has a new one */
    loop_callback *on_copy; /* the clipboard has a new owner */
    loop_callback *on_clipboard_fetched;
    loop_callback *on_lost; /* may close the display */
    void *context;
};

struct x11_display {
    struct x11_connection connection;
    struct x11_instance_lock instance_lock;
    struct x11_capture capture;
    TAILQ_HEAD(, x11_snapshot) snapshots;
    bool has_composite;
    struct x11_tree_watcher watcher;
    struct x11_window_group group;
    struct x11_layout layout;
    struct x11_cursor cursor;
    struct x11_pointer pointer;
    struct x11_resizer resizer;
    struct x11_clipboard clipboard;
    struct x11_input input;
    struct x11_display_listener listener;
};

/* Blocks, and touches no event loop, so that it can run on a worker. */
struct x11_display *x11_display_open(const char *name, enum x11_failure *failure,
                                     struct error *error);
void x11_display_start(struct x11_display *self, struct loop *loop,
                       struct x11_display_listener listener);
void x11_display_close(struct x11_display *self);

/*
 * From now on frames show this window of the newest tree, or the desktop for NULL, and input
 * reaches nothing else. No frame of the old target follows, and no input that was meant for it.
 */
void x11_display_aim(struct x11_display *self, const struct window *window);

/* Where the pointer is in the picture. False if it is over a window that the picture leaves out. */
bool x11_display_find_pointer(const struct x11_display *self, int *x, int *y);
