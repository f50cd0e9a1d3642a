/*
 * screen/delta.h: how to get from an old picture to a newer one.
 *
 * First the moves, all at once and all reading the old picture; then `dirty` is painted from the
 * newer one. A delta holds no pixels and deltas add up, so a viewer that has skipped any number of
 * frames is owed one delta, in which a long scroll is still one move.
 */
#pragma once

#include "screen/region.h"

enum {
    DELTA_MAX_MOVES = 4
};

struct move {
    region_t to; /* apart from every other move's, though `dirty` may overlap it */
    int dx;
    int dy;
};

struct delta {
    struct move moves[DELTA_MAX_MOVES];
    int move_count;
    region_t dirty;
};

struct copy {
    box_t to;
    int from_x;
    int from_y;
};

enum {
    DELTA_MAX_COPIES = 16 * DELTA_MAX_MOVES
};

void delta_init(struct delta *self);
void delta_destroy(struct delta *self);
void delta_clear(struct delta *self);
bool delta_is_empty(const struct delta *self);

/* Extends the delta to the picture that `next` leads to. */
void delta_append(struct delta *self, const struct delta *next);

/* Takes a set of the old picture's pixels to where the moves put them. */
void delta_carry(const struct delta *self, region_t *pixels);

/* Adds every pixel that the delta writes to `out`. */
void delta_add_extent(const struct delta *self, region_t *out);

/* Whether the delta writes any pixel of the box. */
bool delta_touches(const struct delta *self, box_t box);

/* Drops the moves, and marks what they would have written as dirty. */
void delta_drop_moves(struct delta *self);

/* Removes the moves and leaves `dirty` as it is. Call it once they have been made. */
void delta_forget_moves(struct delta *self);

/*
 * Lists the moves as copies that are right when made one after another, and returns how many. A
 * part whose source an earlier copy would overwrite leaves its move and becomes dirty.
 */
int delta_order_copies(struct delta *self, struct copy copies[static DELTA_MAX_COPIES]);
