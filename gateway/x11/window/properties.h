/* x11/window/properties.h: what application windows say about themselves. None of it is trusted. */
#pragma once

#include "display/window_tree.h"
#include "x11/core/atoms.h"

/* Fills in the properties and shapes of a tree's application windows. Blocks for one round trip. */
void x11_read_properties(struct window_tree *tree, struct x11_connection *connection,
                         const xcb_atom_t *atoms);

/* The 32-bit number at `index` in a property, or 0 if there is none. `property` may be NULL. */
uint32_t x11_property_number(const xcb_get_property_reply_t *property, uint32_t index);
