/* display/input_action.h: one step of input. */
#pragma once

#include "util/base.h"

struct input_action {
    enum {
        INPUT_KEY,
        INPUT_BUTTON,
        INPUT_MOTION,
        INPUT_PASTE, /* puts text on the clipboard */
    } type;
    unsigned owner; /* whose it is, so that it can be taken back */
    bool down;
    /* Marks the agent's input: a streamed window does not confine it, and a press moves nothing. */
    bool on_desktop;
    bool as_key;   /* see x11_keyboard_press */
    uint32_t code; /* a keysym, or a button from 1 to 31 */
    int16_t x;     /* in the picture or on the desktop, for a motion or a button's press */
    int16_t y;
    struct blob *text; /* for a paste; NULL while it is on its way */
};
