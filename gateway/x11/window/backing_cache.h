/*
 * x11/window/backing_cache.h: the backings of the windows that screenshots were lately taken of.
 *
 * A new backing is wiped, and its program has to paint it again, which takes time and can blink. So
 * a backing is kept for the next screenshot. It is not kept for good, since each costs the X server
 * memory, and a copy of all that is drawn.
 */
#pragma once

#include "util/clock.h"
#include "x11/window/window_group.h"

/* A program that takes longer is taken to paint nothing. */
#define X11_REPAINT_TIMEOUT_US SECOND_US

struct x11_backing_cache {
    const struct x11_window_group *group; /* whose members have backings already */
    LIST_HEAD(, x11_cached_backing) all;
    uint8_t damage_event;
};

/* Sets up an empty cache. Blocks. */
void x11_backing_cache_init(struct x11_backing_cache *self, const struct x11_window_group *group);
void x11_backing_cache_destroy(struct x11_backing_cache *self);
void x11_backing_cache_on_event(struct x11_backing_cache *self, const xcb_generic_event_t *event);

/*
 * The backing of a viewable window of the newest tree, which may have no pixmap yet. It holds until
 * the next event. `*is_ready` says whether its pixmap is the window's present one, and the program
 * has begun to paint it. If not, ask again after the next scan. The caller flushes.
 */
const struct x11_backing *x11_backing_cache_get(struct x11_backing_cache *self,
                                                const struct window *window, bool *is_ready);
