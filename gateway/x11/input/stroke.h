/* x11/input/stroke.h: which key, under which modifiers, gives a keysym. Nothing here talks to X. */
#pragma once

#include "x11/input/keymap.h"

/* The masks of four modifiers, as every map that xkeyboard-config makes has them. */
enum {
    X11_ALT = XCB_MOD_MASK_1,
    X11_NUM_LOCK = XCB_MOD_MASK_2,
    X11_SUPER = XCB_MOD_MASK_4,
    X11_ALT_GR = XCB_MOD_MASK_5,
    X11_SHORTCUT_MODIFIERS = XCB_MOD_MASK_CONTROL | X11_ALT | X11_SUPER,
};

struct x11_stroke {
    uint8_t code; /* 0 if no key gives the keysym */
    uint8_t group;
    uint8_t held; /* modifiers */
    uint8_t locked;
};

/*
 * Finds the stroke for a keysym that is nearest to `now`, the keyboard's present state. The `code`
 * of `now` does not matter.
 */
struct x11_stroke x11_find_stroke(const struct x11_keymap *map, struct x11_stroke now,
                                  uint32_t keysym);

/* Whether the keysym is Shift, Control, Caps Lock or one of their like. */
bool x11_is_modifier(uint32_t keysym);

/* The modifier that holding the keysym sets, if it is one that we keep track of; or 0. */
unsigned x11_modifier_of(uint32_t keysym);

/* The one keysym that stands for a character: many have an old keysym and a Unicode one. */
uint32_t x11_canonical_keysym(uint32_t keysym);
