/* encode/text/animation.h: tells the frames of an animation or a scroll from a new page. */
#pragma once

#include "screen/region.h"

/* All zero at first. */
struct animation {
    struct {
        box_t box;
        uint64_t time_us;
    } recent[64];
    unsigned count;
};

/* Notes that the box is painted, and returns whether most of it has been, again and again. */
bool animation_add(struct animation *self, box_t box, uint64_t now_us);
