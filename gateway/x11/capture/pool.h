/*
 * x11/capture/pool.h: the few frames that the capture takes turns with.
 *
 * A capture reads only what was damaged, into a frame that nobody holds. That frame has missed the
 * captures since its last turn, and catches up by copying. While a browser scrolls, the new damage
 * covers all that was missed, and nothing is copied.
 */
#pragma once

#include "x11/capture/spares.h"

/* A pool's frames: the newest, the next, and one each for Tight and libvncserver when they lag. */
enum {
    X11_POOL_SIZE = 4
};

struct x11_pool {
    struct x11_connection *connection;
    bool shared;
    struct x11_spares *spares; /* from which surfaces come, and to which they go; may be NULL */
    struct x11_pool_slot {
        struct x11_surface surface; /* made when first needed */
        region_t missed;
    } slots[X11_POOL_SIZE];
    const struct frame *newest;
};

void x11_pool_init(struct x11_pool *self, struct x11_connection *connection, bool shared);

/* Gives up every frame. The pool can be used again, at any size. */
void x11_pool_clear(struct x11_pool *self);

bool x11_pool_has_free(const struct x11_pool *self);

/*
 * Returns a free surface that equals the newest outside `region`, which the caller goes on to fill.
 * It counts as the newest from now on.
 */
const struct x11_surface *x11_pool_next(struct x11_pool *self, int width, int height,
                                        const region_t *region);
