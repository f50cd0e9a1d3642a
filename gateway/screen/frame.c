#include "screen/frame.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct frame *frame_new(int width, int height)
{
    void *pixels = must_calloc((size_t)width * (size_t)height, sizeof(uint32_t));
    return frame_wrap(width, height, pixels, free);
}

struct frame *frame_wrap(int width, int height, void *pixels, void (*free_pixels)(void *pixels))
{
    assert(width > 0 && width <= FRAME_MAX_SIDE && height > 0 && height <= FRAME_MAX_SIDE);
    struct frame *self = must_calloc(1, sizeof *self);
    *self = (struct frame){pixels, width, height, 1, free_pixels};
    return self;
}

struct frame *frame_ref(struct frame *self)
{
    self->references++;
    return self;
}

void frame_unref(struct frame *self)
{
    if (!self || --self->references > 0)
        return;
    self->free_pixels(self->pixels);
    free(self);
}

void frame_copy_region(struct frame *self, const struct frame *from, const region_t *region)
{
    assert(self->width == from->width && self->height == from->height);
    int count;
    const box_t *boxes = region_boxes(region, &count);
    for (const box_t *box = boxes; box < boxes + count; box++)
        for (int y = box->y1; y < box->y2; y++)
            memcpy(frame_at(self, box->x1, y), frame_at(from, box->x1, y),
                   (size_t)box_width(*box) * sizeof(uint32_t));
}

pixman_image_t *frame_image(const struct frame *self)
{
    return must_have(pixman_image_create_bits(PIXMAN_x8r8g8b8, self->width, self->height,
                                              self->pixels, self->width * 4));
}

void frame_draw_cursor(struct frame *self, const struct cursor *cursor, int x, int y)
{
    cursor = cursor_or_arrow(cursor);
    box_t box = cursor_box(cursor, x, y);
    pixman_image_t *from = must_have(pixman_image_create_bits(
        PIXMAN_a8r8g8b8, cursor->width, cursor->height, cursor->pixels, cursor->width * 4));
    pixman_image_t *to = frame_image(self);
    pixman_image_composite32(PIXMAN_OP_OVER, from, NULL, to, 0, 0, 0, 0, box.x1, box.y1,
                             cursor->width, cursor->height);
    pixman_image_unref(from);
    pixman_image_unref(to);
}
