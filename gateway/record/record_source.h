/*
 * record/record_source.h: the picture that a recording shows, with the pointer, and what is new in
 * it.
 *
 * It has a capture of its own, so it needs no stream, can show another window than the stream does,
 * and never holds a frame that viewers wait for.
 */
#pragma once

#include "display/display.h"

struct record_source {
    struct display *display;
    struct callback on_frame;
    struct snapshot *snapshot; /* NULL while it is closed */
    uint32_t window;           /* 0 for the desktop */
    bool is_showing;           /* false while that window is minimised */

    struct frame *frame;  /* the newest; NULL before the first */
    region_t changed;     /* at most this is new. The owner clears it */
    struct cursor cursor; /* a copy, since a thread draws it */
    struct pointer_place pointer;
};

/* Sets up a source that is closed. */
void record_source_init(struct record_source *self, struct display *display,
                        struct callback on_frame);

/* Begins to show a window of the newest tree, or the desktop. The display must be open. */
void record_source_open(struct record_source *self, uint32_t window);

/* Forgets the picture, and any capture that is under way. It may be closed already. */
void record_source_close(struct record_source *self);

bool record_source_has_lost_window(const struct record_source *self);

/* Starts to fetch any damage, and a new cursor. Returns whether a capture is under way, or has to
 * be waited for.
 */
bool record_source_capture(struct record_source *self);

/* Takes up where the pointer is, and its shape. No thread may be drawing `cursor`. */
void record_source_follow_pointer(struct record_source *self);
