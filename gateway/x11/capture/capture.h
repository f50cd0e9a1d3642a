/*
 * x11/capture/capture.h: frames of the desktop or of some windows, on request.
 *
 * Only the parts that were drawn on are read.
 */
#pragma once

#include <xcb/damage.h>

#include "display/frames.h"
#include "x11/capture/pool.h"
#include "x11/capture/reader.h"

enum {
    X11_MAX_LAYERS = 16
};

struct x11_capture {
    struct x11_connection *connection;
    struct x11_pool pool;
    struct x11_reader reader;
    frame_callback *on_frame;
    void *context;
    box_t screen;

    struct x11_layer layers[X11_MAX_LAYERS]; /* from the bottom up */
    int layer_count;
    int width; /* of the picture */
    int height;
    bool shows_desktop;
    bool is_paused;

    uint8_t damage_event;
    xcb_damage_damage_t damage_ids[X11_MAX_LAYERS];
    bool follows_damage; /* not while nobody asks for frames */
    region_t damage;
    region_t being_read;
};

/* Sets up a capture, which starts with the desktop. Blocks. */
bool x11_capture_init(struct x11_capture *self, struct x11_connection *connection,
                      struct error *error);

/* Sets up a further capture on the connection of `other`, showing nothing yet. Does not block. */
void x11_capture_init_like(struct x11_capture *self, const struct x11_capture *other,
                           frame_callback *on_frame, void *context);

void x11_capture_destroy(struct x11_capture *self);
void x11_capture_on_event(struct x11_capture *self, const xcb_generic_event_t *event);

/* Makes the picture show these layers, at this size. Takes over the layers' regions. */
void x11_capture_show(struct x11_capture *self, struct x11_layer *layers, int count, int width,
                      int height);
void x11_capture_show_desktop(struct x11_capture *self);

/* Whether there is damage, and a frame to read it into. */
bool x11_capture_can_start(const struct x11_capture *self);
void x11_capture_start(struct x11_capture *self);

/* Gives up the frames and stops following damage, until the next x11_capture_start. */
void x11_capture_rest(struct x11_capture *self);

static inline bool x11_capture_is_busy(const struct x11_capture *self)
{
    return x11_reader_is_busy(&self->reader);
}
