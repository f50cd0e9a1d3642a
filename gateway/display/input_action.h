/* display/input_action.h: one step of input. */
#pragma once

#include "util/base.h"

struct input_action {
    enum {
        INPUT_KEY,
        INPUT_BUTTON,
        INPUT_MOTION,
        INPUT_PASTE, /* puts text or an image on the clipboard */
        INPUT_NUDGE, /* a motion to `x` pixels beside where the last INPUT_MOTION went */
        INPUT_NOTHING,
        /* It holds back what follows, for at most `code` ms, until the window manager is at rest.
         */
        INPUT_MANAGER_REST,
        INPUT_REST, /* the same, until the focused program is too */
    } type;
    unsigned owner; /* whose it is, so that it can be taken back */
    bool down;
    /* Marks the agent's input: a streamed window does not confine it, and a press moves nothing. */
    bool on_desktop;
    bool as_key;   /* see x11_keyboard_press */
    bool repeats;  /* the display repeats the key while it is down, since its sender will not */
    uint32_t code; /* a keysym, or a button from 1 to 31 */
    int16_t x;     /* in the picture or on the desktop, for a motion or a button's press */
    int16_t y;
    struct blob *clip; /* for a paste; NULL while it is on its way */
};

static inline bool input_is_release(const struct input_action *self)
{
    return (self->type == INPUT_KEY || self->type == INPUT_BUTTON) && !self->down;
}
