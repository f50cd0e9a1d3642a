#include "screen/scale.h"

#include <math.h>

box_t scale_fit(box_t size, int max_width, int max_height)
{
    double across = (double)(max_width ? max_width : FRAME_MAX_SIDE) / box_width(size);
    double down = (double)(max_height ? max_height : FRAME_MAX_SIDE) / box_height(size);
    double factor = MIN(across, down);
    return box_at(0, 0, MAX((int)lround(factor * box_width(size)), 1),
                  MAX((int)lround(factor * box_height(size)), 1));
}

static struct frame *interpolate(const struct frame *from, box_t part, int width, int height)
{
    struct frame *scaled = frame_new(width, height);
    pixman_image_t *source = must_have(pixman_image_create_bits(
        PIXMAN_x8r8g8b8, box_width(part), box_height(part), frame_at(from, part.x1, part.y1),
        from->width * (int)sizeof *from->pixels));
    pixman_transform_t transform;
    pixman_transform_init_scale(&transform, pixman_double_to_fixed((double)box_width(part) / width),
                                pixman_double_to_fixed((double)box_height(part) / height));
    pixman_image_set_transform(source, &transform);
    pixman_image_set_filter(source, PIXMAN_FILTER_BILINEAR, NULL, 0);
    pixman_image_set_repeat(source, PIXMAN_REPEAT_PAD);
    pixman_image_t *target = frame_image(scaled);
    pixman_image_composite32(PIXMAN_OP_SRC, source, NULL, target, 0, 0, 0, 0, 0, 0, width, height);
    pixman_image_unref(source);
    pixman_image_unref(target);
    return scaled;
}

/*
 * Interpolating reads two pixels each way, and would skip thin strokes if it shrank by more than
 * half. So a picture is first brought to twice, four times or more of its final size, and then
 * halved. Pixman's wider filters do that in one step, but have no SIMD.
 */
static int next_side(int side, int wanted)
{
    while (2 * wanted < side)
        wanted *= 2;
    return wanted;
}

struct frame *scale_frame(const struct frame *from, box_t part, int width, int height)
{
    struct frame *scaled = NULL;
    do {
        struct frame *before = scaled;
        from = scaled = interpolate(from, part, next_side(box_width(part), width),
                                    next_side(box_height(part), height));
        part = frame_box(scaled);
        frame_unref(before);
    } while (scaled->width != width || scaled->height != height);
    return scaled;
}
