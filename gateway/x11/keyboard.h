/* x11/keyboard.h: presses the key that gives a keysym, with Shift as the keysym needs it. */
#pragma once

#include "x11/connection.h"

enum {
    X11_KEYCODES = 256
};

struct x11_keyboard {
    struct x11_connection *connection;
    struct x11_key {
        uint32_t plain;
        uint32_t shifted;
        uint32_t pressed_for; /* the keysym that we hold it down for, or 0 */
    } keys[X11_KEYCODES];
    bool outdated;
    bool fetching;
};

void x11_keyboard_init(struct x11_keyboard *self, struct x11_connection *connection);
void x11_keyboard_on_event(struct x11_keyboard *self, const xcb_generic_event_t *event);

/* Whether the map is current. If it is not, it is asked for. The caller flushes. */
bool x11_keyboard_prepare(struct x11_keyboard *self);

/* What an X client would see if the keysym were pressed now. */
struct x11_stroke {
    uint8_t code; /* 0 if the map lacks the keysym */
    uint16_t modifiers;
};

struct x11_stroke x11_keyboard_stroke(const struct x11_keyboard *self, uint32_t keysym);

/* A keysym that the map lacks does nothing. The caller flushes. */
void x11_keyboard_press(struct x11_keyboard *self, uint32_t keysym);
void x11_keyboard_release(struct x11_keyboard *self, uint32_t keysym);
void x11_keyboard_release_all(struct x11_keyboard *self);

/* All but the modifiers, which do not repeat. */
void x11_keyboard_release_typing(struct x11_keyboard *self);
