#include "encode/text/cells.h"

#include <stdlib.h>

#include "encode/text/contexts.h"
#include "encode/text/ring.h"

enum cell_kind cells_code_kind(struct cells *self, struct range_coder *coder, enum cell_kind kind)
{
    self->last_kind = code_tree(coder, self->kind_odds[self->last_kind], 2, kind);
    return self->last_kind;
}

unsigned cells_code_slot(struct cells *self, struct range_coder *coder, unsigned slot)
{
    unsigned next = self->last_slot + 1;
    next += code_number(coder, &self->slot_odds, (slot - next) % CELL_SLOTS);
    self->last_slot = next % CELL_SLOTS;
    self->is_spared[self->last_slot] = true;
    return self->last_slot;
}

/* Green goes first, and the others as their difference from it. */
static int plane_of(uint32_t colour, int channel)
{
    return channel_of(colour, channel) - (channel == GREEN ? 0 : channel_of(colour, GREEN));
}

static uint32_t code_pixel(struct cells *self, struct range_coder *coder, const uint32_t *pixel,
                           int x, int y, uint32_t colour)
{
    uint32_t left = x > 0 ? pixel[-1] : y > 0 ? pixel[-CELL_SIDE] : 0;
    uint32_t above = y > 0 ? pixel[-CELL_SIDE] : left;
    uint32_t corner = x > 0 && y > 0 ? pixel[-CELL_SIDE - 1] : above;
    uint32_t ahead = x < CELL_SIDE - 1 && y > 0 ? pixel[-CELL_SIDE + 1] : above;

    static const int order[] = {GREEN, RED, BLUE};
    uint32_t known = 0;
    int error = 0;
    for (int i = 0; i < CHANNELS; i++) {
        int channel = order[i];
        int a = plane_of(left, channel);
        int b = plane_of(above, channel);
        int c = plane_of(corner, channel);
        int guess = guess_by_edges(a, b, c) + channel_of(known, GREEN);
        int unrest = abs(a - c) + abs(b - c) + abs(plane_of(ahead, channel) - b);
        struct number_odds *odds =
            &self->error_odds[i][MIN(bit_length(unrest), 7)][MIN(bit_length(abs(error)), 3)];
        error =
            code_signed(coder, odds, ((channel_of(colour, channel) - guess + 128) & 0xff) - 128);
        known |= (uint32_t)((guess + error) & 0xff) << (16 - 8 * channel);
    }
    return known;
}

unsigned cells_code_pixels(struct cells *self, struct range_coder *coder,
                           const uint32_t pixels[static CELL_PIXELS])
{
    unsigned slot = ring_take_unspared(&self->next_slot, CELL_SLOTS, self->is_spared);
    uint32_t *learnt = self->slots[slot];
    for (int i = 0; i < CELL_PIXELS; i++)
        learnt[i] = code_pixel(self, coder, &learnt[i], i % CELL_SIDE, i / CELL_SIDE, pixels[i]);
    return slot;
}
