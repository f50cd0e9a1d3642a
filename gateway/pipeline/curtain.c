#include "pipeline/curtain.h"

#define PADLOCK_COLOUR UINT32_C(0x8b95a3)

enum {
    PADLOCK_REACH = 40 /* from its centre, in pixels */
};

static bool is_on_padlock(int x, int y)
{
    int above_arch = MIN(y + 14, 0);
    int from_arch = x * x + above_arch * above_arch;
    bool is_shackle = y < 0 && from_arch >= 13 * 13 && from_arch <= 20 * 20;
    bool is_body = x >= -28 && x <= 28 && y >= -4 && y <= 36;
    bool is_keyhole = x * x + (y - 15) * (y - 15) <= 6 * 6;
    return (is_shackle || is_body) && !is_keyhole;
}

/*
 * Draws a curtain, with a padlock if it is private. A stock viewer shows nothing but pixels, and
 * plain black would look like a fault.
 */
static struct frame *draw(enum curtain curtain, box_t screen)
{
    struct frame *frame = frame_new(screen.x2, screen.y2);
    int centre_x = screen.x2 / 2;
    int centre_y = screen.y2 / 2;
    box_t box = box_intersection(screen, box_at(centre_x - PADLOCK_REACH, centre_y - PADLOCK_REACH,
                                                2 * PADLOCK_REACH, 2 * PADLOCK_REACH));
    for (int y = box.y1; y < box.y2 && curtain == CURTAIN_PRIVATE; y++)
        for (int x = box.x1; x < box.x2; x++)
            if (is_on_padlock(x - centre_x, y - centre_y))
                *frame_at(frame, x, y) = PADLOCK_COLOUR;
    return frame;
}

struct frame *curtains_get(struct curtains *self, enum curtain curtain, box_t screen,
                           bool *has_replaced)
{
    for (unsigned i = 0; i < self->count; i++) {
        struct frame *frame = self->drawn[i].frame;
        if (self->drawn[i].curtain == curtain && frame->width == screen.x2 &&
            frame->height == screen.y2)
            return frame;
    }
    *has_replaced = self->count == ARRAY_LENGTH(self->drawn);
    if (*has_replaced)
        curtains_clear(self);
    self->drawn[self->count].curtain = curtain;
    return self->drawn[self->count++].frame = draw(curtain, screen);
}

void curtains_clear(struct curtains *self)
{
    while (self->count > 0)
        frame_unref(self->drawn[--self->count].frame);
}
