/* pipeline/curtain.h: what a viewer is shown in place of a picture that is not for it. */
#pragma once

#include "screen/frame.h"

enum curtain {
    CURTAIN_NONE,
    CURTAIN_OTHER_WINDOW, /* its link is bound to a window that is not being streamed */
    CURTAIN_PRIVATE,      /* someone else has a private turn */
};

/*
 * The last few curtains that were drawn. They are mostly black, since untouched memory is
 * black and takes no room.
 */
struct curtains {
    struct {
        enum curtain curtain;
        struct frame *frame;
    } drawn[4];
    unsigned count;
};

/* Lends the frame of a curtain at this size. `*has_replaced` is set if older ones made way. */
struct frame *curtains_get(struct curtains *self, enum curtain curtain, box_t screen,
                           bool *has_replaced);
void curtains_clear(struct curtains *self);
