/* display/resizer.h: gives the desktop another size for a while. */
#pragma once

#include "screen/region.h"

struct display_resizer {
    void *backend;

    /* Whether this display can change its size at all. */
    bool (*is_available)(const struct display_resizer *self);

    /* The nearest size of this shape that the desktop can have. Empty if it cannot be resized. */
    box_t (*fit)(const struct display_resizer *self, box_t size);

    /* Asks for a size that `fit` gave, or with an empty one for the desktop's own size. */
    void (*set)(struct display_resizer *self, box_t size);

    /* The size that was last asked for, and whether the answer to that is still to come. */
    box_t (*wanted)(const struct display_resizer *self);
    bool (*is_busy)(const struct display_resizer *self);
};
