/* rfb/rects.h: what an encoder produces. */
#pragma once

#include "screen/region.h"
#include "util/buffer.h"

struct rects {
    struct buffer bytes; /* whole RFB rectangles, each with its head */
    unsigned count;
    region_t lossy; /* where they are not exact */
};
