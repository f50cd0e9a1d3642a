/* pipeline/wishes.h: what one viewer has asked for, and the replies that need no pixels. */
#pragma once

#include "pipeline/delivery.h"
#include "rfb/parser.h"

struct wishes {
    struct rfb_format format;
    struct rfb_features features;

    box_t requested;  /* since the last update; empty if nothing was */
    box_t continuous; /* empty while continuous updates are off */
    region_t repaint; /* wanted whether or not it has changed */
    bool wants_layout;
    enum {
        RESIZE_NOT_ASKED,
        RESIZE_REFUSED,
        RESIZE_NEEDLESS,
        RESIZE_UNDER_WAY,
    } resize;          /* set by the gate */
    bool needs_cursor; /* it may have none, or one in an earlier format */

    bool has_waiting_fence;
    struct rfb_fence waiting_fence; /* answered along with the next message */
};

void wishes_init(struct wishes *self);
void wishes_destroy(struct wishes *self);

/* Takes every message, so that fences keep their place, though input means nothing here. */
void wishes_on_message(struct wishes *self, const struct rfb_message *message,
                       struct delivery *delivery, uint64_t now_us);

/* Where it wants to hear of changes now. Empty if it wants no update. */
static inline box_t wishes_area(const struct wishes *self)
{
    return box_around(self->requested, self->continuous);
}
