/* screen/cursor.h: the pointer's picture, which viewers draw by themselves. */
#pragma once

#include "screen/region.h"

enum {
    CURSOR_MAX_SIDE = 256
}; /* any X client sets the cursor, so larger ones are cropped */

struct cursor {
    int width; /* 0 until the X server has told us */
    int height;
    int hot_x;
    int hot_y;
    uint32_t *pixels; /* 0xAARRGGBB, premultiplied */
    unsigned serial;  /* changes with the picture */
    bool is_visible;  /* some pixel is not transparent */
};

/* For showing where the pointer is. A bare Xvfb has a blank cursor, and may withhold another. */
const struct cursor *cursor_or_arrow(const struct cursor *self);

/* Where its pixels fall when its hot spot is at the point. */
static inline box_t cursor_box(const struct cursor *self, int x, int y)
{
    return box_at(x - self->hot_x, y - self->hot_y, self->width, self->height);
}
