/*
 * screen/differ.h: what really changed between two frames, and what only moved.
 *
 * Damage from the X server is only a hint: a browser repaints its whole window to scroll a line.
 */
#pragma once

#include "screen/delta.h"
#include "screen/motion.h"

struct differ {
    const struct kernels *kernels;
    struct motion *motion;
    struct tile_map still; /* the frames compared in place */
    struct tile_map moved; /* compared at the offset being tried */
};

void differ_init(struct differ *self, const struct kernels *kernels);
void differ_destroy(struct differ *self);

/*
 * Finds the delta from `before` to `after`. The frames have one size and are equal outside
 * `damage`. `out` starts empty.
 */
void differ_compare(struct differ *self, const struct frame *before, const struct frame *after,
                    const region_t *damage, struct delta *out);
