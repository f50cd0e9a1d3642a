/*
 * x11/reconnect.h: keeps trying to open a display, off the event loop.
 *
 * Connecting takes round trips, and a frozen server never answers them.
 */
#pragma once

#include "x11/display.h"

struct x11_reconnect_listener {
    void (*on_open)(void *context, struct x11_display *display); /* and the tries end */
    void (*on_failure)(void *context, enum x11_failure failure, const char *why); /* each time */
    void *context;
};

struct x11_reconnect;

/* Prepares to open the named display, without trying yet. `name` must outlive the result. */
struct x11_reconnect *x11_reconnect_new(struct loop *loop, const char *name,
                                        struct x11_reconnect_listener listener,
                                        struct error *error);
void x11_reconnect_free(struct x11_reconnect *self);

/* Starts to try to open the display. The first try is made at once. */
void x11_reconnect_start(struct x11_reconnect *self);
