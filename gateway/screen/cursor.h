/* screen/cursor.h: the pointer's picture, which viewers draw by themselves. */
#pragma once

#include "screen/region.h"

/* Larger cursors are cropped to this, since any X client can set the cursor. */
enum {
    CURSOR_MAX_SIDE = 256
};

struct cursor {
    int width; /* 0 until the X server has told us */
    int height;
    int hot_x;
    int hot_y;
    uint32_t *pixels; /* 0xAARRGGBB, premultiplied */
    unsigned serial;  /* changes with the picture */
    bool is_visible;  /* some pixel is not transparent */
};

/*
 * The cursor if it is visible, or else an arrow, for showing where the pointer is. A bare Xvfb has
 * a blank cursor, and may withhold another.
 */
const struct cursor *cursor_or_arrow(const struct cursor *self);

/* Where the cursor's pixels fall when its hot spot is at the point. */
static inline box_t cursor_box(const struct cursor *self, int x, int y)
{
    return box_at(x - self->hot_x, y - self->hot_y, self->width, self->height);
}
