/* x11/capture/reader.h: fetches parts of some drawables into a frame, all in one round trip. */
#pragma once

#include "util/buffer.h"
#include "x11/capture/surface.h"

/* One window's part in the picture. */
struct x11_layer {
    xcb_window_t window;
    xcb_drawable_t drawable; /* has its pixels */
    int depth;
    int x; /* of the window's corner in the picture; the drawable begins a border earlier */
    int y;
    int border;
    region_t area; /* in the picture, and within the drawable */
};

struct x11_reader {
    struct x11_connection *connection;
    pixman_format_code_t format; /* of pixels at the screen's depth */
    struct x11_surface scratch;  /* for boxes that cannot land in the frame as they are */
    void (*on_done)(void *context, struct frame *frame); /* NULL if it failed */
    void *context;

    struct frame *target; /* NULL while idle */
    struct buffer reads;  /* of struct x11_read */
    size_t answered;
    bool failed; /* the owner may set it, and must before it changes the layers */
};

/* Sets up a reader. Fails for a screen whose pixels we cannot convert. */
bool x11_reader_init(struct x11_reader *self, struct x11_connection *connection,
                     void (*on_done)(void *context, struct frame *frame), void *context,
                     struct error *error);
void x11_reader_destroy(struct x11_reader *self);

/* Gives up the scratch memory until it is next needed. The reader must not be busy. */
void x11_reader_shrink(struct x11_reader *self);

/* Grows the region to a shape that is quick to read into a frame of this width. */
void x11_reader_widen(region_t *region, int width);

/* Draws the layers one over another, on black, within the widened region. The caller flushes. */
void x11_reader_start(struct x11_reader *self, const struct x11_layer *layers, int count,
                      const region_t *region, const struct x11_surface *target);

static inline bool x11_reader_is_busy(const struct x11_reader *self)
{
    return self->target != NULL;
}
