/* display/frames.h: pictures of the display on request, for the stream, screenshots and recordings.
 */
#pragma once

#include "screen/frame.h"
#include "util/loop.h"

/*
 * Receives a captured frame, which equals the one before outside `read`. The first frame, and the
 * first at a new size, is read whole. Take a reference to keep the frame.
 */
typedef void frame_callback(void *context, struct frame *frame, const region_t *read);

struct pointer_place {
    unsigned serial;    /* changes with each motion */
    bool is_in_picture; /* false over a window that the picture leaves out */
    int x;              /* in the picture */
    int y;
};

/* A capture of the desktop or of one window that is apart from the stream's. */
struct snapshot {
    /*
     * Finds the window in the newest tree: at first, after each scan, and every few seconds for as
     * long as frames are wanted. False if it is gone or minimised.
     */
    bool (*aim)(struct snapshot *self);

    /* Whether the window was wiped lately, and so its program may still be painting it again. */
    bool (*needs_repaint)(const struct snapshot *self);

    /* can_capture, is_capturing and capture work as those of struct display_frames do. */
    bool (*can_capture)(const struct snapshot *self);
    bool (*is_capturing)(const struct snapshot *self);
    void (*capture)(struct snapshot *self);

    /* Draws the pointer into one of the snapshot's frames, and calls back later. */
    void (*draw_pointer)(struct snapshot *self, struct frame *frame, struct callback on_drawn);

    /* Frees the snapshot, and no callback follows. Never call it from the frame_callback. */
    void (*close)(struct snapshot *self);

    /* Whether the window is gone for good. Another may get its id. */
    bool (*is_destroyed)(const struct snapshot *self);

    /* Where the pointer was last heard of, in the snapshot's picture. */
    struct pointer_place (*find_pointer)(const struct snapshot *self);
};

struct display_frames {
    void *backend;

    /* The size of the whole desktop, and that of the picture, which may be one window's. */
    box_t (*screen)(const struct display_frames *self);
    box_t (*picture)(const struct display_frames *self);

    /* Whether the picture has damage, and there is a frame to read it into. */
    bool (*can_capture)(const struct display_frames *self);
    bool (*is_capturing)(const struct display_frames *self);

    /* Starts to read the damage, if can_capture allows. The frame comes later, to `on_frame`. */
    void (*capture)(struct display_frames *self);

    /* Gives up the frames and the cursor, and stops following damage, until the next capture. */
    void (*rest)(struct display_frames *self);

    /* The cursor as it was last fetched. A newer one has another `serial`. */
    const struct cursor *(*cursor)(const struct display_frames *self);

    /* Starts to fetch the cursor, if it has changed. */
    void (*refresh_cursor)(struct display_frames *self);
    struct pointer_place (*find_pointer)(const struct display_frames *self);

    /* Opens a snapshot of a window of the newest tree, or of the desktop for 0. */
    struct snapshot *(*open_snapshot)(struct display_frames *self, uint32_t window,
                                      frame_callback *on_frame, void *context);
};
