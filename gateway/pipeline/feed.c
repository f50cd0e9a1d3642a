#include "pipeline/feed.h"

void feed_init(struct feed *self, void (*on_output)(struct feed *self))
{
    *self = (struct feed){.lossy = region_empty(), .on_output = on_output};
    client_params_init(&self->params);
    delivery_init(&self->delivery);
    delta_init(&self->owed);
    feed_on_new_picture(self);
}

void feed_destroy(struct feed *self)
{
    client_params_destroy(&self->params);
    delivery_clear(&self->delivery);
    libvnc_session_unref(self->libvnc);
    region_destroy(&self->lossy);
    delta_destroy(&self->owed);
}

void feed_on_change(struct feed *self, const struct delta *delta)
{
    tiering_on_frame(&self->tiering, !delta_is_empty(&self->owed));
    delta_append(&self->owed, delta);
}

void feed_on_new_picture(struct feed *self)
{
    delta_clear(&self->owed);
    region_add_box(&self->owed.dirty, box_at(0, 0, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    self->params.needs_cursor = true;
    self->not_before_us = 0;
    self->video_position.ring = NULL; /* the frames that it missed may not be for its eyes */
}

bool feed_is_ready(const struct feed *self, uint64_t now_us)
{
    return !self->is_paused && now_us >= self->not_before_us &&
           !box_is_empty(client_params_area(&self->params)) &&
           delivery_is_ready(&self->delivery, now_us);
}

void feed_advance(struct feed *self, uint64_t now_us)
{
    if (!delivery_is_encoding(&self->delivery))
        return;
    delivery_advance(&self->delivery, &self->lossy, now_us);
    self->on_output(self);
}
