/* screen/settle.h: since when a picture has been quiet. A blinking caret does not count. */
#pragma once

#include "screen/frame.h"

struct settle {
    uint64_t quiet_since_us;

    /* The last change, if it was no larger than a caret. Undoing it shows that it was one. */
    box_t spot;
    uint64_t spot_before; /* a hash of the pixels that it replaced */
    uint64_t quiet_before_spot_us;
};

/*
 * Updates `quiet_since_us` for a new frame. The frames are equal outside `damage`,
 * unless their sizes differ.
 */
void settle_on_frame(struct settle *self, const struct frame *before, const struct frame *after,
                     const region_t *damage, uint64_t now_us);
