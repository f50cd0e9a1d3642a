/*
 * x11/input/keyboard.h: types keysyms exactly, whatever the layout, its group and the locks.
 *
 * A keysym that the layout lacks is bound to a vacant key for as long as that key can be spared.
 */
#pragma once

#include "display/input_action.h"
#include "x11/input/leftovers.h"
#include "x11/input/ping.h"
#include "x11/input/repeat.h"
#include "x11/input/stroke.h"
#include "x11/input/xtest.h"

struct x11_keyboard {
    struct x11_connection *connection;
    const struct x11_xtest *xtest;
    uint8_t xkb_event;
    struct x11_keymap map;
    uint8_t group;
    uint8_t locked;
    uint8_t latched;
    bool map_is_outdated;
    bool state_is_outdated;
    int awaited;
    struct x11_ping ping;
    struct x11_leftovers leftovers;
    struct x11_repeat repeat;
    uint64_t clicked_us; /* when a button was last pressed; kept by the owner */
    uint64_t bound_us;   /* when a key was given a keysym that its program may not know of; or 0 */

    struct x11_key {
        uint32_t pressed_for; /* the keysym that we hold it down for, or 0 */
        uint32_t bound_to;    /* the keysym that we gave it, or 0 */
        uint64_t used_us;
        bool was_ours;  /* down, when the server was last asked which keys are */
        bool is_others; /* another program holds it down */
        bool was_lifted;
    } keys[X11_KEYCODES];
};

/*
 * Undoes what a killed gateway has left, and starts to follow the keyboard's map and state through
 * XKB. Fails without that. Blocks.
 */
bool x11_keyboard_init(struct x11_keyboard *self, const struct x11_xtest *xtest,
                       struct error *error);

/*
 * Takes our keysyms out of the server's map again, and frees our copy of the map. No key or button
 * may be down.
 */
void x11_keyboard_destroy(struct x11_keyboard *self);

void x11_keyboard_on_event(struct x11_keyboard *self, const xcb_generic_event_t *event);

/* Whether the map and the locks are known. If not, they are asked for. */
bool x11_keyboard_refresh(struct x11_keyboard *self);

/*
 * Whether the keysym can be pressed now. If not yet, ask again after the next reply from the
 * server, or after `*wait_us` if that was set. The caller flushes.
 */
enum x11_readiness x11_keyboard_prepare(struct x11_keyboard *self, uint32_t keysym,
                                        uint64_t *wait_us);

/*
 * How much longer to wait for the program to handle what it was sent until `sent_us`, and every key
 * that we have bound. Ask again after any reply or event. The caller flushes.
 */
uint64_t x11_keyboard_wait_for_program_us(struct x11_keyboard *self, uint64_t sent_us);

/* Takes our keysyms out of the server's map, where any program can read them. The caller flushes.
 */
void x11_keyboard_give_back(struct x11_keyboard *self);

/* What an X client would see if the keysym were pressed now. */
struct x11_stroke x11_keyboard_stroke(const struct x11_keyboard *self, uint32_t keysym);

/* The modifiers whose keys we hold down. */
unsigned x11_keyboard_held(const struct x11_keyboard *self);

/*
 * Presses the key that gives the action's keysym. With `as_key` the keysym only names the key, as
 * in shift+1, and no modifier that we hold is lifted. The caller
 * flushes.
 */
void x11_keyboard_press(struct x11_keyboard *self, const struct input_action *action);
/* Releases the key that was pressed for the keysym. The caller flushes. */
void x11_keyboard_release(struct x11_keyboard *self, uint32_t keysym);
/* Releases every key that we hold down. The caller flushes. */
void x11_keyboard_release_all(struct x11_keyboard *self);

/* Releases every key but the modifiers, which do not repeat. The caller flushes. */
void x11_keyboard_release_typing(struct x11_keyboard *self);
