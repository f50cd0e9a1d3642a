#include "screen/cursor.h"

#define B 0xff000000
#define W 0xffffffff

static const uint32_t arrow_pixels[17][11] = {
    {B},
    {B, B},
    {B, W, B},
    {B, W, W, B},
    {B, W, W, W, B},
    {B, W, W, W, W, B},
    {B, W, W, W, W, W, B},
    {B, W, W, W, W, W, W, B},
    {B, W, W, W, W, W, W, W, B},
    {B, W, W, W, W, W, W, W, W, B},
    {B, W, W, W, W, W, B, B, B, B, B},
    {B, W, W, B, W, W, B},
    {B, W, B, 0, B, W, W, B},
    {B, B, 0, 0, B, W, W, B},
    {B, 0, 0, 0, 0, B, W, W, B},
    {0, 0, 0, 0, 0, B, W, W, B},
    {0, 0, 0, 0, 0, 0, B, B},
};

const struct cursor *cursor_or_arrow(const struct cursor *self)
{
    static const struct cursor arrow = {.width = ARRAY_LENGTH(arrow_pixels[0]),
                                        .height = ARRAY_LENGTH(arrow_pixels),
                                        .pixels = (uint32_t *)arrow_pixels,
                                        .is_visible = true};
    return self->is_visible ? self : &arrow;
}
