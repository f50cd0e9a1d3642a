/* screen/frame.h: one picture of the screen. */
#pragma once

#include "screen/cursor.h"

/* The colour bits of a pixel. Its top byte is whatever the X server left there. */
#define PIXEL_RGB UINT32_C(0x00ffffff)

enum {
    FRAME_MAX_SIDE = 8192
};

/*
 * A picture whose pixels are 0xXXRRGGBB, in rows without padding. Whoever holds a reference may
 * read them, on any thread; the capture writes only to a frame that nobody else holds. Only the
 * event loop's thread touches the reference count.
 */
struct frame {
    uint32_t *pixels;
    int width;
    int height;
    unsigned references;
    void (*free_pixels)(void *pixels);
};

/* Makes a black frame on the heap. */
struct frame *frame_new(int width, int height);
struct frame *frame_wrap(int width, int height, void *pixels, void (*free_pixels)(void *pixels));
struct frame *frame_ref(struct frame *self);
void frame_unref(struct frame *self);

/* Copies a region's pixels from another frame of the same size. */
void frame_copy_region(struct frame *self, const struct frame *from, const region_t *region);

/* Draws the cursor with its hot spot at the point. An arrow stands in for an invisible cursor. */
void frame_draw_cursor(struct frame *self, const struct cursor *cursor, int x, int y);

/* Wraps the frame's pixels in an image for pixman to draw on. The caller releases the image. */
pixman_image_t *frame_image(const struct frame *self);

static inline uint32_t *frame_at(const struct frame *self, int x, int y)
{
    return self->pixels + (ptrdiff_t)y * self->width + x;
}

static inline box_t frame_box(const struct frame *self)
{
    return box_at(0, 0, self->width, self->height);
}
