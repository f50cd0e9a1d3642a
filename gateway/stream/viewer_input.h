/* stream/viewer_input.h: the one way from a viewer's keys, pointer and pastes to the display. */
#pragma once

#include "stream/viewer.h"

struct viewer_input {
    struct viewers *viewers;
    struct turns *turns;
    struct display_input *input;
    struct display_resizer *resizer;
    const struct display_frames *frames;
    bool locks_xtest; /* while a person drives */
};

/* These two queue a viewer's input, which may begin a turn. Follow some with viewer_input_send. */
void viewer_input_key(struct viewer_input *self, struct viewer *viewer, uint32_t keysym, bool down);
void viewer_input_pointer(struct viewer_input *self, struct viewer *viewer, int x, int y,
                          unsigned buttons);

/* Queues clipboard text or an image, in its place among the keys. NULL keeps a place for it. */
void viewer_input_paste(struct viewer_input *self, struct viewer *viewer, struct blob *clip);
void viewer_input_send(struct viewer_input *self);

/* Asks the display for the nearest size that it has, and notes the answer due to the viewer. */
void viewer_input_resize(struct viewer_input *self, struct viewer *viewer, box_t size);

/*
 * Lifts every key and button of a viewer that has left. What it had typed ahead is delivered first,
 * unless it `is_expelled`.
 */
void viewer_input_on_leave(struct viewer_input *self, struct viewer *viewer, bool is_expelled);

/* Drops and releases all input but the new driver's, and gives the desktop its own size back. */
void viewer_input_on_new_driver(struct viewer_input *self);

/* Forgets what every viewer holds, after the display has released it all. */
void viewer_input_forget_held(struct viewer_input *self);
