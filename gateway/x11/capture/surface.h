/* x11/capture/surface.h: a frame that the X server can write to, through MIT-SHM if that works. */
#pragma once

#include <xcb/shm.h>

#include "screen/frame.h"
#include "x11/core/connection.h"

/* A frame and its shared segment. All zero is no surface. */
struct x11_surface {
    struct frame *frame;
    xcb_shm_seg_t segment; /* XCB_NONE for ordinary memory */
};

/* Whether memory can be shared with this server. If not, `why_not` says why. Blocks. */
bool x11_shm_works(struct x11_connection *connection, struct error *why_not);

/* Makes a surface, in ordinary memory if `shared` is false or the kernel gives no segment. */
void x11_surface_init(struct x11_surface *self, struct x11_connection *connection, int width,
                      int height, bool shared);

/* Detaches the segment and releases the frame, which lives on for as long as others hold it. */
void x11_surface_destroy(struct x11_surface *self, struct x11_connection *connection);
