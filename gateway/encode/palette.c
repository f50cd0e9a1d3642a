#include "encode/palette.h"

#include <string.h>

enum {
    NO_ROOM = -1
};

static inline int index_of(struct palette *self, uint32_t colour)
{
    uint32_t slot = colour * 0x9e3779b1U >> (32 - PALETTE_SLOT_BITS);
    for (; self->slots[slot]; slot = (slot + 1) % ARRAY_LENGTH(self->slots))
        if (self->colours[self->slots[slot] - 1] == colour)
            return self->slots[slot] - 1;
    if (self->count == PALETTE_MAX_COLOURS)
        return NO_ROOM;
    self->colours[self->count++] = colour;
    self->slots[slot] = (uint16_t)self->count;
    return self->count - 1;
}

static bool index_row(struct palette *self, const struct kernels *kernels, const uint32_t *row,
                      int width, uint8_t *indices)
{
    /* Text is looked up pixel by pixel with no branch to mispredict; blank space goes by runs. */
    enum {
        STEP = 8
    };
    for (int x = 0; x < width;) {
        int end = MIN(x + STEP, width);
        for (; x < end; x++) {
            int index = index_of(self, row[x] & PIXEL_RGB);
            if (index == NO_ROOM)
                return false;
            indices[x] = (uint8_t)index;
        }
        int run = kernels->run_length(row + x, width - x, row[x - 1]);
        if (run >= STEP) {
            memset(indices + x, indices[x - 1], (size_t)run);
            x += run;
        }
    }
    return true;
}

int palette_index(struct palette *self, const struct kernels *kernels, const struct frame *frame,
                  box_t box, uint8_t *indices)
{
    self->count = 0;
    memset(self->slots, 0, sizeof self->slots);

    for (int y = box.y1; y < box.y2; y++, indices += box_width(box)) {
        int count_before = self->count;
        if (!index_row(self, kernels, frame_at(frame, box.x1, y), box_width(box), indices)) {
            self->count = count_before;
            return y - box.y1;
        }
    }
    return box_height(box);
}
