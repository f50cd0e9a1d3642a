#include "x11/capture/pool.h"

#include <assert.h>

/* The most boxes in a slot's `missed`, since a spare frame may sit out any number of captures. */
enum {
    MAX_MISSED_BOXES = 32
};

void x11_pool_init(struct x11_pool *self, struct x11_connection *connection, bool shared)
{
    *self = (struct x11_pool){.connection = connection, .shared = shared};
    for (size_t i = 0; i < ARRAY_LENGTH(self->slots); i++)
        self->slots[i].missed = region_empty();
}

void x11_pool_clear(struct x11_pool *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->slots); i++) {
        if (self->spares)
            x11_spares_add(self->spares, &self->slots[i].surface);
        x11_surface_destroy(&self->slots[i].surface, self->connection);
        region_clear(&self->slots[i].missed);
    }
    self->newest = NULL;
}

/*
 * The first free slot, or -1. Taking the first means that later ones are never made
 * unless an encoder lags.
 */
static int first_free(const struct x11_pool *self)
{
    for (int i = 0; i < X11_POOL_SIZE; i++) {
        const struct frame *frame = self->slots[i].surface.frame;
        if (!frame || (frame != self->newest && frame->references == 1))
            return i;
    }
    return -1;
}

bool x11_pool_has_free(const struct x11_pool *self)
{
    return first_free(self) >= 0;
}

const struct x11_surface *x11_pool_next(struct x11_pool *self, int width, int height,
                                        const region_t *region)
{
    assert(x11_pool_has_free(self));
    struct x11_pool_slot *slot = &self->slots[first_free(self)];
    if (!slot->surface.frame) {
        if (self->spares)
            slot->surface = x11_spares_take(self->spares, width, height);
        if (!slot->surface.frame)
            x11_surface_init(&slot->surface, self->connection, width, height, self->shared);
        region_add_box(&slot->missed, frame_box(slot->surface.frame));
    }
    region_subtract(&slot->missed, region);
    if (self->newest)
        frame_copy_region(slot->surface.frame, self->newest, &slot->missed);
    region_clear(&slot->missed);

    for (struct x11_pool_slot *other = self->slots; other < self->slots + X11_POOL_SIZE; other++) {
        if (other != slot && other->surface.frame) {
            region_add(&other->missed, region);
            region_simplify(&other->missed, MAX_MISSED_BOXES);
        }
    }
    self->newest = slot->surface.frame;
    return &slot->surface;
}
