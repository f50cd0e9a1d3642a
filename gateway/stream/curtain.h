/* stream/curtain.h: what a viewer is shown in place of a picture that is not for it. */
#pragma once

#include "screen/frame.h"

enum curtain {
    CURTAIN_NONE,
    CURTAIN_OTHER_WINDOW, /* its link is bound to a window that is not being streamed */
    CURTAIN_PRIVATE,      /* someone else has a private turn */
};

/* A new frame. It is mostly black, since untouched memory is, and takes no room. */
struct frame *curtain_draw(enum curtain curtain, box_t screen);
