/*
 * x11/input/leftovers.h: undoes what a killed gateway has left in the keyboard and the pointer.
 *
 * The X server keeps held keys and bindings when their client dies. So a property of the root
 * window exists from our first press until an orderly exit, and lists the keys that we have bound.
 * It never says which keys are down: any program could follow the typing by that.
 *
 * No function here flushes the connection: the caller does.
 */
#pragma once

#include "x11/input/xtest.h"

struct x11_binding {
    uint32_t code;
    uint32_t keysym;
};

struct x11_leftovers {
    struct x11_connection *connection;
    xcb_atom_t property;
    bool is_written;
};

/*
 * If a gateway was killed on this display, releases every key and button, and empties the keys that
 * it had bound. Call it only with the instance lock. Blocks.
 */
void x11_leftovers_init(struct x11_leftovers *self, const struct x11_xtest *xtest);

/* Removes the property. Call it once nothing is held down or bound any more. */
void x11_leftovers_destroy(struct x11_leftovers *self);

/* Records that keys or buttons may be down from now on. Call it before each press. */
void x11_leftovers_note_press(struct x11_leftovers *self);

/* Replaces the list of bindings. A binding must be listed before it is made. */
void x11_leftovers_note_bindings(struct x11_leftovers *self, const struct x11_binding *bindings,
                                 size_t count);
