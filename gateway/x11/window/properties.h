/* x11/window/properties.h: what application windows say about themselves, none of which is trusted.
 */
#pragma once

#include "display/window_tree.h"
#include "x11/core/atoms.h"

/* Blocks, for one round trip. */
void x11_read_properties(struct window_tree *tree, struct x11_connection *connection,
                         const xcb_atom_t *atoms);

/* 0 if there is no such number in it. `property` may be NULL. */
uint32_t x11_property_number(const xcb_get_property_reply_t *property, uint32_t index);
