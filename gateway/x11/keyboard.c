#include "x11/keyboard.h"

#include <X11/keysym.h>
#include <xcb/xtest.h>

enum {
    NO_KEY = 0
};

void x11_keyboard_init(struct x11_keyboard *self, struct x11_connection *connection)
{
    *self = (struct x11_keyboard){.connection = connection, .outdated = true};
}

void x11_keyboard_on_event(struct x11_keyboard *self, const xcb_generic_event_t *event)
{
    if (event->response_type == XCB_MAPPING_NOTIFY)
        self->outdated = true;
}

static void on_map(void *context, const void *reply)
{
    struct x11_keyboard *self = context;
    const xcb_get_keyboard_mapping_reply_t *map = reply;
    self->fetching = false;
    if (!map || map->keysyms_per_keycode < 2)
        return;

    const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms(map);
    int count = xcb_get_keyboard_mapping_keysyms_length(map) / map->keysyms_per_keycode;
    int first = xcb_get_setup(self->connection->xcb)->min_keycode;
    for (int code = first; code < MIN(first + count, X11_KEYCODES); code++) {
        self->keys[code].plain = keysyms[0];
        self->keys[code].shifted = keysyms[1] ? keysyms[1] : keysyms[0];
        keysyms += map->keysyms_per_keycode;
    }
}

bool x11_keyboard_prepare(struct x11_keyboard *self)
{
    if (self->outdated && !self->fetching) {
        xcb_connection_t *xcb = self->connection->xcb;
        const xcb_setup_t *setup = xcb_get_setup(xcb);
        uint8_t count = (uint8_t)(setup->max_keycode - setup->min_keycode + 1);
        x11_await(self->connection,
                  xcb_get_keyboard_mapping(xcb, setup->min_keycode, count).sequence, on_map, self);
        self->outdated = false;
        self->fetching = true;
    }
    return !self->fetching;
}

static void fake_key(const struct x11_keyboard *self, int code, bool down)
{
    xcb_test_fake_input(self->connection->xcb, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE,
                        (uint8_t)code, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

/* The lowest code, since the keys of an ordinary keyboard come before the exotic ones. */
static int find_key(const struct x11_keyboard *self, uint32_t keysym)
{
    for (int code = 1; keysym && code < X11_KEYCODES; code++)
        if (self->keys[code].plain == keysym || self->keys[code].shifted == keysym)
            return code;
    return NO_KEY;
}

static bool is_held_shift(const struct x11_key *key)
{
    return key->pressed_for == XK_Shift_L || key->pressed_for == XK_Shift_R;
}

static bool holds_shift(const struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++)
        if (is_held_shift(&self->keys[code]))
            return true;
    return false;
}

/* Turns Shift to the opposite of what viewers hold, or back again. */
static void invert_shift(const struct x11_keyboard *self, bool inverted)
{
    int shift = find_key(self, XK_Shift_L);
    if (!holds_shift(self) && shift != NO_KEY)
        fake_key(self, shift, inverted);
    for (int code = 1; code < X11_KEYCODES; code++)
        if (is_held_shift(&self->keys[code]))
            fake_key(self, code, !inverted);
}

/* With any other key, such as Tab or an arrow, a held Shift is the user's intent. */
static bool is_character(uint32_t keysym)
{
    return keysym < XK_ISO_Lock || keysym > XK_Delete;
}

static bool has_wrong_shift(const struct x11_keyboard *self, const struct x11_key *key,
                            uint32_t keysym)
{
    return holds_shift(self) ? key->shifted != keysym && is_character(keysym)
                             : key->plain != keysym;
}

struct x11_stroke x11_keyboard_stroke(const struct x11_keyboard *self, uint32_t keysym)
{
    int code = find_key(self, keysym);
    bool has_shift =
        holds_shift(self) != (code != NO_KEY && has_wrong_shift(self, &self->keys[code], keysym));
    struct x11_stroke stroke = {(uint8_t)code, has_shift ? XCB_MOD_MASK_SHIFT : 0};
    for (const struct x11_key *key = self->keys; key < self->keys + X11_KEYCODES; key++) {
        if (key->pressed_for == XK_Control_L || key->pressed_for == XK_Control_R)
            stroke.modifiers |= XCB_MOD_MASK_CONTROL;
        else if (key->pressed_for >= XK_Meta_L && key->pressed_for <= XK_Alt_R)
            stroke.modifiers |= XCB_MOD_MASK_1;
    }
    return stroke;
}

void x11_keyboard_press(struct x11_keyboard *self, uint32_t keysym)
{
    int code = find_key(self, keysym);
    if (code == NO_KEY)
        return;
    struct x11_key *key = &self->keys[code];
    bool wrong_shift = has_wrong_shift(self, key, keysym);

    if (key->pressed_for) /* a repeat; the server ignores a press of a key that is down */
        fake_key(self, code, false);
    if (wrong_shift)
        invert_shift(self, true);
    fake_key(self, code, true);
    if (wrong_shift)
        invert_shift(self, false);
    key->pressed_for = keysym;
}

static void release_key(struct x11_keyboard *self, int code)
{
    fake_key(self, code, false);
    self->keys[code].pressed_for = 0;
}

void x11_keyboard_release(struct x11_keyboard *self, uint32_t keysym)
{
    /* The map may have changed since the press, so go by what was pressed. */
    for (int code = 1; keysym && code < X11_KEYCODES; code++) {
        if (self->keys[code].pressed_for == keysym) {
            release_key(self, code);
            return;
        }
    }
    /* Some viewers press `A` and, once Shift is up, release `a`. */
    int code = find_key(self, keysym);
    if (code != NO_KEY && self->keys[code].pressed_for)
        release_key(self, code);
}

void x11_keyboard_release_all(struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++)
        if (self->keys[code].pressed_for)
            release_key(self, code);
}

void x11_keyboard_release_typing(struct x11_keyboard *self)
{
    for (int code = 1; code < X11_KEYCODES; code++) {
        uint32_t keysym = self->keys[code].pressed_for;
        if (keysym && (keysym < XK_Shift_L || keysym > XK_Hyper_R))
            release_key(self, code);
    }
}
