/* The pictures that the benchmark shows: an article beside a side bar and a scroll bar. */
#pragma once

#include "screen/frame.h"

struct page {
    int width; /* of the screen */
    int height;
    struct frame *rendering; /* by Chromium: as wide as the screen less the scroll bar, and long */
    const uint32_t *film;    /* frames of the video, one after another */
    int film_length;
};

/* From a binary PPM, and from raw frames in the screen's format. */
void page_load(struct page *self, const char *article_path, const char *film_path, int width,
               int height);

/* Each draws the `step`th picture of its scene over the one before, and returns what a browser
 * would put. */
typedef box_t page_scene(const struct page *self, uint32_t *pixels, int step);
page_scene page_scroll, page_turn, page_play;

box_t page_video_box(void);

/* A stamp is a number in black and white squares, large enough to survive JPEG. */
box_t page_frame_stamp(void);
box_t page_echo_stamp(const struct page *self);
void page_stamp(uint32_t *pixels, int stride, box_t box, unsigned number);
unsigned page_read_stamp(const uint32_t *pixels, int stride, box_t box);
