/* encode/small.h: a box as a small JPEG, for a view that shows the screen much smaller than it is.
 */
#pragma once

#include "rfb/rects.h"
#include "screen/frame.h"

/* The box to send for a change. It lies on the blocks of the JPEG of the whole frame. */
box_t small_cover(const struct frame *frame, box_t change, int factor);

/* Writes one rectangle, shrunk by the factor each way. Any thread may use it. */
void small_encode(const struct frame *frame, box_t box, int factor, struct rects *out);
