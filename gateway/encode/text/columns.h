/*
 * encode/text/columns.h: the columns of pixels that a viewer has learnt, and the pen that paints
 * them.
 *
 * In a drawing, each pixel repeats the one above it unless a column is painted there. A column is
 * one pixel wide and about as tall as a glyph, so a page of text has few that differ.
 */
#pragma once

#include "encode/text/ink.h"
#include "encode/text/tokens.h"
#include "screen/frame.h"

enum {
    COLUMN_MAX_HEIGHT = 64,
    LASTING_PIXELS = 768 * 1024, /* enough for about 20 pages */
    FLEETING_PIXELS = 64 * 1024,
    FLEETING_SLOTS = 8192,
    LASTING_SLOTS = TOKEN_SLOTS - FLEETING_SLOTS,
};

/* Where a column's pixels are in the store. Later columns may have overwritten them. */
struct column_slot {
    uint32_t start : 24;
    uint32_t height : 8;
};

/* A column in its place on a line. */
struct stroke {
    struct column_slot slot;
    int rise;
    uint32_t background; /* the colour above it */
};

/* A column that is to be learnt. Neither its first pixel nor its last repeats the one above. */
struct new_column {
    int rise;
    int height;
    uint32_t pixels[COLUMN_MAX_HEIGHT];
};

struct columns {
    struct tokens tokens;
    struct ink ink;
    struct number_odds top_odds[3], bottom_odds[5];

    /*
     * Each of these is two rings, in which the oldest make way. The smaller comes second, and takes
     * the columns of animations, which would otherwise push every page out within seconds.
     */
    struct column_slot slots[TOKEN_SLOTS];
    uint32_t store[LASTING_PIXELS + FLEETING_PIXELS];
    uint32_t next_slot[2]; /* counted from each ring's start */
    uint32_t next_pixel[2];
    bool is_spared[LASTING_SLOTS];
    bool is_fleeting; /* new columns go to the smaller rings */

    /* The pen. */
    int x;
    int baseline;
    struct stroke last; /* just left of the pen; of height 0 after a gap or a new line */
    uint32_t lowest_colours[FRAME_MAX_SIDE];
};

/* Starts a drawing, above which there is only the background. */
void columns_begin(struct columns *self, box_t box, uint32_t background, bool is_fleeting);

/*
 * Codes one token and moves the pen by it. With TOKEN_NEW it also codes `column`, and returns the
 * token by which that is known from now on. The pen must stay within the drawing.
 */
token_t columns_code(struct columns *self, struct range_coder *coder, token_t token,
                     struct new_column *column);
