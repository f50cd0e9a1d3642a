/* The picture that the benchmark shows: an article beside a side bar and a scroll bar. */
#pragma once

#include "screen/frame.h"

struct page {
    int width; /* of the screen */
    int height;
    struct frame *rendering; /* by Chromium: as wide as the screen less the scroll bar, and long */
};

/* From a binary PPM. */
void page_load(struct page *self, const char *path, int width, int height);

/* Draws the screen as it is when scrolled by `offset` rows, with `number` stamped on it. */
void page_draw(const struct page *self, uint32_t *pixels, int offset, unsigned number);

/* The stamp is black and white squares in the side bar, large enough to survive JPEG. */
box_t page_stamp_box(void);
void page_stamp(uint32_t *pixels, int stride, unsigned number);
unsigned page_read_stamp(const uint32_t *pixels, int stride);
