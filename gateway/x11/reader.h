/* x11/reader.h: fetches boxes of a drawable into a frame, all in one round trip. */
#pragma once

#include "x11/surface.h"

enum {
    X11_READER_MAX_BOXES = 16
};

struct x11_reader {
    struct x11_connection *connection;
    pixman_format_code_t format; /* of the server's pixels */
    struct x11_surface scratch;  /* for boxes that cannot land in the frame as they are */
    void (*on_done)(void *context, struct frame *frame); /* NULL if any box failed */
    void *context;

    struct frame *target; /* NULL while idle */
    struct x11_read {
        box_t box;
        enum {
            X11_READ_IN_PLACE,
            X11_READ_IN_SCRATCH,
            X11_READ_IN_REPLY
        } route;
        size_t scratch_offset;
    } reads[X11_READER_MAX_BOXES];
    int read_count;
    int answered;
    bool failed;
};

/* Fails for a screen whose pixels we cannot convert. */
bool x11_reader_init(struct x11_reader *self, struct x11_connection *connection,
                     void (*on_done)(void *context, struct frame *frame), void *context,
                     struct error *error);
void x11_reader_destroy(struct x11_reader *self);

/* Gives up the scratch memory until it is next needed. Only while idle. */
void x11_reader_shrink(struct x11_reader *self);

/* Grows the region to a shape that is quick to read from a drawable of this width. */
void x11_reader_widen(region_t *region, int width);

/* The region has been widened. The caller flushes. */
void x11_reader_start(struct x11_reader *self, xcb_drawable_t drawable, const region_t *region,
                      const struct x11_surface *target);

static inline bool x11_reader_is_busy(const struct x11_reader *self)
{
    return self->target != NULL;
}
