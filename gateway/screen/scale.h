/* screen/scale.h: a part of a frame at another size, with its text kept readable. */
#pragma once

#include "screen/frame.h"

/* The size of the same shape that just fits the limits, where 0 is no limit. At least 1x1. */
box_t scale_fit(box_t size, int max_width, int max_height);

/* Makes a new frame of this size from a box that lies within the frame. Any thread may use it. */
struct frame *scale_frame(const struct frame *from, box_t part, int width, int height);
