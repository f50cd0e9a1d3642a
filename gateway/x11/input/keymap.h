/* x11/input/keymap.h: which keysym each key gives, as XKB describes it. Plain data. */
#pragma once

#include <xcb/xkb.h>

#include "util/base.h"

enum {
    X11_KEYCODES = 256
};

/* The keyboard's map. All zero has no keys. */
struct x11_keymap {
    xcb_xkb_get_map_reply_t *reply; /* which the rest points into */
    const xcb_xkb_key_type_t *types[256];
    const xcb_xkb_key_sym_map_t *keys[X11_KEYCODES];
};

/* Loads the map from a copy of a reply that has the types and the keysyms. */
void x11_keymap_load(struct x11_keymap *self, const xcb_xkb_get_map_reply_t *reply);
void x11_keymap_destroy(struct x11_keymap *self);

/* The keysym that a key gives in this group and under these modifiers, or 0 for none. */
uint32_t x11_keymap_keysym(const struct x11_keymap *self, int code, unsigned group,
                           unsigned modifiers);

/* Whether the key exists and gives nothing, in any group or level. */
bool x11_keymap_is_vacant(const struct x11_keymap *self, int code);
