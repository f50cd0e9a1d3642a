/* x11/display.h: one open X display, with everything that reads it and drives it. */
#pragma once

#include "x11/capture.h"
#include "x11/claim.h"
#include "x11/cursor.h"
#include "x11/input.h"

struct x11_display_listener {
    x11_frame_callback *on_frame;
    loop_callback *on_news; /* there may be damage, or a new cursor */
    loop_callback *on_lost; /* may close the display */
    void *context;
};

struct x11_display {
    struct x11_connection connection;
    struct x11_claim claim;
    struct x11_capture capture;
    struct x11_cursor cursor;
    struct x11_input input;
    struct x11_display_listener listener;
};

/* Blocks, and touches no event loop, so that it can run on a worker. */
struct x11_display *x11_display_open(const char *name, enum x11_failure *failure,
                                     struct error *error);
void x11_display_start(struct x11_display *self, struct loop *loop,
                       struct x11_display_listener listener);
void x11_display_close(struct x11_display *self);
