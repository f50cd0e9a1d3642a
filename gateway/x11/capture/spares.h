/*
 * x11/capture/spares.h: keeps the surfaces of a screenshot for the next one.
 *
 * The kernel takes five times as long to supply a new surface's pages as the server takes to fill
 * them.
 */
#pragma once

#include "x11/capture/surface.h"

/* All zero but for `connection` is empty. */
struct x11_spares {
    struct x11_connection *connection;
    struct x11_surface surfaces[2]; /* the newest first. Waiting for quiet takes two */
    struct timer expiry;
};

/* Takes a surface over, and leaves it all zero. Others may still hold its frame. */
void x11_spares_add(struct x11_spares *self, struct x11_surface *surface);

/* Hands out a surface of that size that nobody holds, with any pixels in it; or all zero. */
struct x11_surface x11_spares_take(struct x11_spares *self, int width, int height);

void x11_spares_clear(struct x11_spares *self);
