/*
 * screen/motion.h: guesses at how far parts of the picture moved, in any direction.
 *
 * A glance at one row in about TILE_HEIGHT shows roughly what changed. Short runs of pixels from
 * those places in the new frame (probes) are looked for in the same rows of the old one, with a
 * rolling hash, and each find is a vote for an offset. A probed place gives TILE_HEIGHT rows, so
 * whatever the offset, one of them came from a row that is searched. A guess proves nothing: the
 * caller confirms it against the pixels.
 */
#pragma once

#include "screen/tiles.h"

struct motion;

struct motion *motion_new(const struct kernels *kernels);
void motion_free(struct motion *self);

/* Collects the votes for offsets between two frames, which are equal outside `damage`. */
void motion_search(struct motion *self, const struct frame *before, const struct frame *after,
                   const region_t *damage);

/*
 * Gives the best offset not given yet, by the votes from outside `explained`. Returns
 * false when none is left.
 */
bool motion_next_guess(struct motion *self, const region_t *explained, struct offset *guess);
