/* x11/capture/surface.h: a frame that the X server can write to, through MIT-SHM where that works.
 */
#pragma once

#include <xcb/shm.h>

#include "screen/frame.h"
#include "x11/core/connection.h"

/* All zero is no surface. */
struct x11_surface {
    struct frame *frame;
    xcb_shm_seg_t segment; /* XCB_NONE for ordinary memory */
};

/* Blocks. If memory cannot be shared with this server, says why. */
bool x11_shm_works(struct x11_connection *connection, struct error *why_not);

/* Takes ordinary memory if `shared` is false, or if the kernel gives no segment. */
void x11_surface_init(struct x11_surface *self, struct x11_connection *connection, int width,
                      int height, bool shared);

/* The frame lives on for as long as others hold it. */
void x11_surface_destroy(struct x11_surface *self, struct x11_connection *connection);
