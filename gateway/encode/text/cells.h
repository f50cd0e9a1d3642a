/*
 * encode/text/cells.h: the squares of the screen that are set apart from a drawing, and the squares
 * of photographs that a viewer has learnt. They lie on one grid, from the screen's corner.
 */
#pragma once

#include "encode/text/range_coder.h"

enum {
    CELL_SIDE = 32,
    CELL_PIXELS = CELL_SIDE * CELL_SIDE,
    CELL_SLOTS = 512,
};

enum cell_kind {
    CELL_DRAWING,
    CELL_SKIPPED, /* keeps what the viewer shows */
    CELL_KNOWN,   /* is painted from a slot */
    CELL_NEW,     /* is learnt, and then painted */
};

/* All zero at first. */
struct cells {
    uint32_t slots[CELL_SLOTS][CELL_PIXELS]; /* a ring, in which the oldest make way */
    bool is_spared[CELL_SLOTS];
    uint32_t next_slot;
    unsigned last_slot;
    enum cell_kind last_kind;
    odds_t kind_odds[4][4];
    struct number_odds slot_odds;
    struct number_odds error_odds[3][8][4];
};

enum cell_kind cells_code_kind(struct cells *self, struct range_coder *coder, enum cell_kind kind);

/* Codes the slot of a CELL_KNOWN. */
unsigned cells_code_slot(struct cells *self, struct range_coder *coder, unsigned slot);

/* Codes the pixels of a CELL_NEW, and returns the slot that now holds them. */
unsigned cells_code_pixels(struct cells *self, struct range_coder *coder,
                           const uint32_t pixels[static CELL_PIXELS]);
