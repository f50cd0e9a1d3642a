/* pipeline/curtain.h: what a viewer is shown in place of a picture that is not for it. */
#pragma once

#include "screen/frame.h"

enum curtain {
    CURTAIN_NONE,
    CURTAIN_OTHER_WINDOW, /* its link is bound to a window that is not being streamed */
    CURTAIN_PRIVATE,      /* someone else has a private turn */
};

/* The last few that were drawn. They are mostly black, since untouched memory is, and takes no
 * room. */
struct curtains {
    struct {
        enum curtain curtain;
        struct frame *frame;
    } drawn[4];
    unsigned count;
};

/* Borrowed. `*has_replaced` is set if an older one made way for it. */
struct frame *curtains_get(struct curtains *self, enum curtain curtain, box_t screen,
                           bool *has_replaced);
void curtains_clear(struct curtains *self);
