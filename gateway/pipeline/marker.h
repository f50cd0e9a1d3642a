/*
 * pipeline/marker.h: the pointer, drawn into one viewer's picture while someone else moves it.
 *
 * noVNC has no message for where the pointer is, so pixels are the only way to show it. They go in
 * a small rectangle after the shared ones, and are painted over again once the pointer has rested.
 */
#pragma once

#include "encode/rects.h"
#include "rfb/format.h"
#include "screen/frame.h"

struct marker {
    unsigned serial; /* changes when it moves; 0 for no marker */
    int x;           /* of the hot spot, in the picture */
    int y;
};

/* Empty for no marker. */
box_t marker_box(struct marker marker, const struct cursor *cursor);

/* The frame's pixels in the box, with the cursor over them. */
void marker_write(struct rects *out, struct marker marker, box_t box, const struct cursor *cursor,
                  const struct frame *frame, const struct rfb_format *format);
