/* pipeline/feed.h: what one viewer has, and what it is owed. */
#pragma once

#include "encode/encoder.h"
#include "pipeline/client_params.h"
#include "pipeline/curtain.h"
#include "pipeline/pointer_overlay.h"
#include "pipeline/video.h"
#include "screen/cursor.h"
#include "screen/delta.h"
#include "util/clock.h"

#define FEED_NAME "Porthole"

/* Small views get at most one update in each such period of the clock, and so get the same ones. */
#define FEED_SMALL_PERIOD_US (250 * MILLISECOND_US)

/* What there is to show. */
struct picture {
    struct frame *frame;
    const struct cursor *cursor;
    const region_t *moving; /* changed so lately that making it exact would be wasted */
    const char *note;       /* a literal in place of FEED_NAME, or NULL */
    struct pointer_overlay overlay;
    bool is_curtain;
    box_t video_box;     /* where video is playing; may be empty */
    struct video *video; /* of it, as H.264; or NULL */
};

struct feed {
    struct client_params params;
    struct delivery delivery;
    struct tiering tiering;
    struct video_position video_position;
    struct libvnc_session *libvnc; /* made when first needed */
    uint64_t text_version; /* what it has learnt of the text encoding; see encode/text/pool.h */

    /* The picture that the viewer has, once it has read what was sent. */
    box_t screen;
    box_t filled; /* the part of it that is not black margin; empty before the first picture */
    unsigned cursor_serial;
    const char *note;
    region_t lossy;
    int shrink;             /* the factor by which the lossy parts may have been shrunk; or 0 */
    uint64_t copied_us;     /* when it was last sent copies */
    uint64_t not_before_us; /* a small view gets no update until then */
    unsigned overlay_serial;
    unsigned overlay_cursor; /* the serial of the cursor that it was drawn with */
    box_t overlay_box;

    struct delta owed; /* from there to the newest frame */
    enum curtain curtain;
    bool is_native;     /* on the VNC port, rather than a WebSocket */
    bool is_scrolling;  /* its latest update has copies, as one just before it had */
    bool is_driving;    /* and so sees its own pointer */
    bool is_paused;     /* nobody is looking */
    bool cannot_resize; /* the size has changed, and it knows no way to be told */

    void (*on_output)(struct feed *self); /* there may be bytes in the outbox */
    TAILQ_ENTRY(feed) entry;
};

void feed_init(struct feed *self, void (*on_output)(struct feed *self));
void feed_destroy(struct feed *self);

/* Adds a change of the picture to what the viewer is owed. */
void feed_on_change(struct feed *self, const struct delta *delta);

/* Makes the whole picture owed, for one that has nothing in common with the one before. */
void feed_on_new_picture(struct feed *self);

/* Whether the viewer wants an update, and its link can take one. */
bool feed_is_ready(const struct feed *self, uint64_t now_us);

/* Passes on what the workers have finished. */
void feed_advance(struct feed *self, uint64_t now_us);
