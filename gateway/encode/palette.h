/* encode/palette.h: a box of pixels as up to 256 colours and one index a pixel. */
#pragma once

#include "screen/frame.h"
#include "screen/kernels.h"

enum {
    PALETTE_MAX_COLOURS = 256,
    PALETTE_SLOT_BITS = 10, /* a quarter full at most, so that collisions are rare */
};

struct palette {
    uint32_t colours[PALETTE_MAX_COLOURS];
    int count;
    uint16_t slots[1 << PALETTE_SLOT_BITS]; /* by hash: a colour's index plus one, or 0 */
};

/*
 * Writes one byte a pixel to `indices`, row after row, until the colours run out. Returns how many
 * whole rows it wrote; the palette then holds just their colours.
 */
int palette_index(struct palette *self, const struct kernels *kernels, const struct frame *frame,
                  box_t box, uint8_t *indices);
