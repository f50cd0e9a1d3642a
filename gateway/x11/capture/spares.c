#include "x11/capture/spares.h"

#include "util/clock.h"

#define KEEP_US (30 * SECOND_US) /* a model may think that long between two pictures */

static void on_expiry(void *context)
{
    struct x11_spares *self = context;
    x11_spares_clear(self);
    x11_flush(self->connection);
}

void x11_spares_add(struct x11_spares *self, struct x11_surface *surface)
{
    if (!surface->frame)
        return;
    if (self->surfaces[0].frame) {
        x11_surface_destroy(&self->surfaces[1], self->connection);
        self->surfaces[1] = self->surfaces[0];
    }
    self->surfaces[0] = *surface;
    *surface = (struct x11_surface){0};
    timer_stop(&self->expiry);
    timer_init(&self->expiry, self->connection->watch.loop, on_expiry, self);
    timer_start_tick(&self->expiry, KEEP_US);
}

struct x11_surface x11_spares_take(struct x11_spares *self, int width, int height)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->surfaces); i++) {
        struct x11_surface surface = self->surfaces[i];
        const struct frame *frame = surface.frame;
        if (frame && frame->references == 1 && frame->width == width && frame->height == height) {
            self->surfaces[i] = (struct x11_surface){0};
            return surface;
        }
    }
    return (struct x11_surface){0};
}

void x11_spares_clear(struct x11_spares *self)
{
    timer_stop(&self->expiry);
    for (size_t i = 0; i < ARRAY_LENGTH(self->surfaces); i++)
        x11_surface_destroy(&self->surfaces[i], self->connection);
}
