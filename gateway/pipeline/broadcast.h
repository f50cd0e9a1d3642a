/*
 * pipeline/broadcast.h: from the display's frames to every viewer's feed.
 *
 * It captures only when there is damage and some viewer can take an update, so a still screen, or
 * one that nobody is ready for, costs nothing.
 */
#pragma once

#include "display/frames.h"
#include "display/resizer.h"
#include "pipeline/activity.h"
#include "pipeline/feed.h"
#include "pipeline/pace.h"
#include "screen/differ.h"
#include "screen/video_detector.h"

struct broadcast_settings {
    struct pace_limits limits;
    bool no_h264;
};

struct broadcast {
    struct loop *loop;
    struct display_frames *source; /* used only while there are feeds, which need an open display */
    const struct display_resizer *resizer;
    TAILQ_HEAD(, feed) feeds;
    unsigned feed_count;

    struct frame *frame; /* the newest, or NULL */
    const char *note;    /* see struct picture */
    struct {
        uint64_t captured;
        uint64_t sent;
        uint64_t skipped;
    } frames;
    unsigned cursor_serial;
    unsigned pointer_serial;
    struct pointer_overlay overlay;
    struct timer overlay_pace;
    struct timer overlay_timer; /* until it has rested long enough to go */
    struct curtains curtains;
    struct differ differ;
    struct activity activity;
    struct encoder encoder;
    uint64_t damaged_us; /* since when damage has waited for a capture; or 0 */
    struct video_detector detector;
    struct video video;
    bool uses_h264;
    struct timer video_timer;
    struct pace pace;
    struct timer capture_timer;
    struct timer rest_timer;
    struct timer small_timer; /* until small views may have their next update */
};

bool broadcast_init(struct broadcast *self, struct loop *loop, struct display_frames *source,
                    const struct display_resizer *resizer,
                    const struct broadcast_settings *settings, struct error *error);
void broadcast_destroy(struct broadcast *self);

void broadcast_add(struct broadcast *self, struct feed *feed);

/* Takes a feed out of the broadcast. May be called from that feed's on_output. */
void broadcast_remove(struct broadcast *self, struct feed *feed);

/* Sends the feed an update, or starts a capture for it, if it is ready. Call it when it may be. */
void broadcast_serve(struct broadcast *self, struct feed *feed);

/* Notes that this feed's viewer pressed something, so that it is the first to get the result. */
void broadcast_on_input(struct broadcast *self, struct feed *feed);

/* Drops what has been captured and learnt, so that no feed gets more of it. Serves all afresh. */
void broadcast_start_over(struct broadcast *self);

/* Sets a literal in place of the desktop's usual name, or NULL, and then serves every feed. */
void broadcast_set_note(struct broadcast *self, const char *note);

/* Hides the pointer overlay until the pointer next moves. All feeds are served, after this call. */
void broadcast_hide_overlay(struct broadcast *self);

/* The size of the encoded updates that some viewer has yet to read. */
size_t broadcast_unread_bytes(const struct broadcast *self);

/* These pass on what the display's listener is told. */
void broadcast_on_frame(struct broadcast *self, struct frame *frame, const region_t *read);
void broadcast_on_activity(struct broadcast *self);
