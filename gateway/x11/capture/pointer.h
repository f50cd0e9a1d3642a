/* x11/capture/pointer.h: hears where the pointer goes, whoever moves it, without polling. */
#pragma once

#include "x11/core/connection.h"

struct x11_pointer {
    struct x11_connection *connection;
    bool is_asking;    /* where it is */
    bool has_moved;    /* since that question was sent */
    uint8_t extension; /* XInput's opcode; 0 without it, and then nothing is heard */
    int x;             /* on the screen */
    int y;
    xcb_window_t top; /* the child of the root that it is over */
    unsigned serial;  /* changes with each motion */
};

/* Starts to listen for motion. Call it after x11_xtest_init, which has greeted XInput. Blocks. */
void x11_pointer_init(struct x11_pointer *self, struct x11_connection *connection);
void x11_pointer_on_event(struct x11_pointer *self, const xcb_generic_event_t *event);
