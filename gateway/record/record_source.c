#include "record/record_source.h"

#include <stdlib.h>
#include <string.h>

void record_source_init(struct record_source *self, struct display *display,
                        struct callback on_frame)
{
    *self =
        (struct record_source){.display = display, .on_frame = on_frame, .changed = region_empty()};
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct record_source *self = context;
    frame_unref(self->frame);
    self->frame = frame_ref(frame);
    region_add(&self->changed, read);
    callback_run(self->on_frame);
}

void record_source_open(struct record_source *self, uint32_t window)
{
    struct display_frames *frames = &self->display->frames;
    self->window = window;
    self->snapshot = frames->open_snapshot(frames, window, on_frame, self);
}

void record_source_close(struct record_source *self)
{
    if (self->snapshot)
        self->snapshot->close(self->snapshot);
    frame_unref(self->frame);
    region_clear(&self->changed);
    self->snapshot = NULL;
    self->frame = NULL;
    self->is_showing = false;
}

bool record_source_has_lost_window(const struct record_source *self)
{
    return self->snapshot && self->snapshot->is_destroyed(self->snapshot);
}

bool record_source_capture(struct record_source *self)
{
    struct snapshot *snapshot = self->snapshot;
    if (!(self->is_showing = snapshot->aim(snapshot)))
        return false;
    self->display->frames.refresh_cursor(&self->display->frames); /* it comes before the frame */
    if (!snapshot->is_capturing(snapshot) && snapshot->can_capture(snapshot))
        snapshot->capture(snapshot);
    return snapshot->is_capturing(snapshot);
}

static void add_pointer_to_changed(struct record_source *self)
{
    if (self->pointer.is_in_picture)
        region_add_box(&self->changed, cursor_box(cursor_or_arrow(&self->cursor), self->pointer.x,
                                                  self->pointer.y));
}

void record_source_follow_pointer(struct record_source *self)
{
    struct display_frames *frames = &self->display->frames;
    const struct cursor *cursor = frames->cursor(frames);
    struct pointer_place now = self->snapshot->find_pointer(self->snapshot);
    bool is_new_shape = cursor->width > 0 && cursor->serial != self->cursor.serial;
    if (!is_new_shape && now.is_in_picture == self->pointer.is_in_picture &&
        now.x == self->pointer.x && now.y == self->pointer.y)
        return;
    add_pointer_to_changed(self);
    if (is_new_shape) {
        size_t size = (size_t)cursor->width * (size_t)cursor->height * sizeof *cursor->pixels;
        uint32_t *pixels = memcpy(must_realloc(self->cursor.pixels, size), cursor->pixels, size);
        self->cursor = *cursor;
        self->cursor.pixels = pixels;
    }
    self->pointer = now;
    add_pointer_to_changed(self);
}
