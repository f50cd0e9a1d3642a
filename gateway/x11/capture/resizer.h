/* x11/capture/resizer.h: gives the screen another size for a while, through RandR. */
#pragma once

#include <xcb/randr.h>

#include "screen/region.h"
#include "x11/core/connection.h"

struct x11_resizer {
    struct x11_connection *connection;
    xcb_randr_crtc_t crtc; /* XCB_NONE unless the screen is one output that RandR can change */
    xcb_randr_output_t output;
    box_t largest; /* Xvfb cannot grow beyond the size that it started with */

    box_t wanted;          /* empty for the screen's own size */
    box_t making;          /* the size of the mode that has been asked for */
    xcb_randr_mode_t mode; /* ours, while it is in use */
    xcb_randr_mode_t own_mode;
    box_t own_size;
    xcb_atom_t record; /* the root's property that holds `own_mode`, in case we are killed */
    int awaited;       /* while not 0, the size is about to change */
};

/*
 * Finds out whether RandR can resize the screen, and up to what size, and takes back a size that a
 * killed gateway gave it. Call it only with the instance lock. Blocks.
 */
void x11_resizer_init(struct x11_resizer *self, struct x11_connection *connection);

/* The nearest size of the same shape that the screen can have. Empty if it cannot be resized. */
box_t x11_resizer_fit(const struct x11_resizer *self, int width, int height);

/* Asks for a size from x11_resizer_fit, or with an empty one for the screen's own size. */
void x11_resizer_set(struct x11_resizer *self, box_t size);
