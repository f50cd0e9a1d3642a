/*
 * x11/instance_lock.h: one gateway for each display.
 *
 * The lock is the ownership of an X selection. So it holds across users and containers, and the
 * server drops it the moment that its holder dies: it cannot go stale.
 */
#pragma once

#include "x11/core/connection.h"

struct x11_instance_lock {
    struct x11_connection *connection;
    xcb_window_t window;
    xcb_atom_t name; /* of the selection, and of the window's property that describes us */
};

/* Takes the instance lock. If another gateway has the display, the error names it. Blocks. */
bool x11_instance_lock_init(struct x11_instance_lock *self, struct x11_connection *connection,
                            struct error *error);

void x11_instance_lock_describe(struct x11_instance_lock *self, const char *description);
