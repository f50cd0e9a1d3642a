/*
 * screen/fit.h: the box that is best copied by a given offset.
 *
 * A copy gains where the picture changed and matches the shifted old one, and loses where it stayed
 * still and does not match. The box may hold pixels that lose, such as a button that floats over a
 * scrolling page; they are painted again afterwards. So any answer is right, and a good one is
 * small on the wire.
 */
#pragma once

#include "screen/tiles.h"

struct fit {
    const struct tile_map *still; /* the frames compared in place */
    const struct tile_map *moved; /* compared at the offset */
    box_t area;                   /* the pixels for which both maps hold */
    const region_t *taken;        /* by earlier copies */
};

/* Finds the box that gains most from the copy, or an empty box if no copy is worth its cost. */
box_t fit_best_box(const struct fit *self);
