/*
 * record/video_track.h: decides when a recording gets a frame, and has that encoded on a thread.
 *
 * A large change is encoded coarsely, and sharpened once the screen has come to rest. A still
 * screen ends with one repeated frame, whose time is moved on every second: so the video is as long
 * as the recording even after a crash, and stillness adds nothing to it.
 */
#pragma once

#include "encode/movie.h"
#include "pipeline/curtain.h"
#include "record/mp4.h"
#include "record/record_source.h"
#include "record/timeline.h"

/* One frame on its way through the encoder's thread. */
struct frame_job {
    struct job job;
    struct frame *frame; /* NULL to repeat the picture */
    region_t changed;
    const struct cursor *cursor; /* NULL for none */
    struct pointer_place pointer;
    uint32_t window;
    bool may_be_fine; /* if the change is small */
    bool may_be_key;  /* if the change is large */

    struct mp4_sample sample; /* it stays empty if nothing turns out to have changed */
    struct movie_change change;
    bool is_fine;
};

struct video_track {
    struct timeline *timeline;
    struct workers *encoder;
    struct callback on_change; /* a frame has been added, or the track has finished */
    struct record_source source;
    struct mp4 mp4;
    struct movie *movie; /* the thread's while `is_encoding` */
    struct frame_job job;
    bool is_encoding;

    uint32_t window;       /* the only one that it shows; 0 to show whatever the stream does */
    bool may_show_desktop; /* it was asked to once, so it may when a window's stream ends */
    bool has_lost_window;  /* it has nothing left that it may show */
    box_t size;            /* of the video's last frame */
    uint32_t shown_window;
    bool is_hidden; /* the recorder may not see the picture */
    struct curtains curtains;
    enum curtain shown_curtain;
    enum curtain owed_curtain; /* for as soon as the thread is free */
    uint64_t owed_ms;

    struct timer pace;
    struct timer rest;
    struct timer tick;
    bool is_coarse;
    bool is_tick_due;
    bool ends_with_repeat;
    box_t last_change;
    uint64_t key_ms;
    unsigned frames_since_key;

    enum {
        TRACK_RUNNING,
        TRACK_LAST_CAPTURE,
        TRACK_LAST_FRAMES,
        TRACK_FINISHED,
    } state;
};

void video_track_init(struct video_track *self, struct timeline *timeline, struct display *display,
                      uint32_t window, struct workers *encoder, struct callback on_change);

/* Frees a track for which video_track_is_finished holds. */
void video_track_destroy(struct video_track *self);

/* The window that it is to show at this moment, or 0 for the desktop. */
uint32_t video_track_window(const struct video_track *self);

/* Catches up with the display, the stream's target and the recorder's rights. */
void video_track_update(struct video_track *self);

/* Lets go of the display, which is about to be closed. */
void video_track_on_lost(struct video_track *self);

/* Ends the video at this moment. With `looks_again`, it first takes what is new on the screen. */
void video_track_finish(struct video_track *self, bool looks_again);

/* Ends the video where it is. */
void video_track_abort(struct video_track *self);

static inline bool video_track_is_finished(const struct video_track *self)
{
    return self->state == TRACK_FINISHED && !self->is_encoding;
}
