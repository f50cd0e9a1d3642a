/*
 * screen/motion.h: guesses at how far parts of the picture moved, in any direction.
 *
 * Short runs of pixels from the changed tiles of the new frame (probes) are looked for in the old
 * one with a rolling hash. Each find is a vote for an offset. A probed tile gives all of its rows,
 * so the old frame need only be searched in one row out of every TILE_HEIGHT. A guess proves
 * nothing: the caller confirms it against the pixels.
 */
#pragma once

#include "screen/tiles.h"

struct offset {
    int dx;
    int dy;
};

struct motion;

struct motion *motion_new(void);
void motion_free(struct motion *self);

/* Collects votes. `changes` compares the frames in place, and is valid within `area`. */
void motion_search(struct motion *self, const struct frame *before, const struct frame *after,
                   const struct tile_map *changes, box_t area);

/* The best offset not given yet, by the votes from outside `explained`. False when none is left. */
bool motion_next_guess(struct motion *self, const region_t *explained, struct offset *guess);
