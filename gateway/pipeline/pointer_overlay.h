/*
 * pipeline/pointer_overlay.h: the pointer, drawn into a picture while someone else moves it.
 *
 * noVNC has no message for where the pointer is, so pixels are the only way to show it. They go
 * to each viewer in a small rectangle after the shared ones, and are painted over again once
 * the pointer has rested.
 */
#pragma once

#include "rfb/format.h"
#include "rfb/rects.h"
#include "screen/frame.h"

struct pointer_overlay {
    unsigned serial; /* changes when it moves; 0 for no overlay */
    int x;           /* of the hot spot, in the picture */
    int y;
};

/* The box that the overlay covers. Empty for no overlay. */
box_t pointer_overlay_box(struct pointer_overlay overlay, const struct cursor *cursor);

/* Writes a rectangle of the frame's pixels in the box, with the cursor over them. */
void pointer_overlay_write(struct rects *out, struct pointer_overlay overlay, box_t box,
                           const struct cursor *cursor, const struct frame *frame,
                           const struct rfb_format *format);
