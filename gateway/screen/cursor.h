/* screen/cursor.h: the pointer's picture, which viewers draw by themselves. */
#pragma once

#include <stdint.h>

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
};
