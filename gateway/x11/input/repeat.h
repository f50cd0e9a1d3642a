/*
 * x11/input/repeat.h: keeps the X server from repeating a key that we hold down.
 *
 * Viewers send their own repeats, and a release that the network delays must not add any. The
 * server decides at the press whether a key will repeat, so repeating is off for just that moment.
 */
#pragma once

#include "x11/core/connection.h"

struct x11_repeat {
    struct x11_connection *connection;
    bool is_suspended;
    bool was_on; /* before it was last suspended */
};

/* Turns repeating off for the presses that follow at once. It comes back by itself. Flush after it.
 */
void x11_repeat_suspend(struct x11_repeat *self);

/* Turns repeating back on, if the answer that would have done so is still to come. */
void x11_repeat_resume(struct x11_repeat *self);
