/* x11/note.h: display/note.h, as a property of the root window, which lasts as long as the X
 * server. */
#pragma once

#include "display/note.h"
#include "x11/core/connection.h"

struct x11_note {
    struct x11_connection *connection;
    xcb_atom_t property;
    char *found; /* NULL if there was none */
};

/* Reads the note that is there, and blocks for that. */
void x11_note_init(struct x11_note *self, struct x11_connection *connection);
void x11_note_destroy(struct x11_note *self);

struct display_note x11_note_interface(struct x11_note *self);
