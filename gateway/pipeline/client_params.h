/* pipeline/client_params.h: what one viewer has asked for, and the replies that need no pixels. */
#pragma once

#include "pipeline/delivery.h"
#include "rfb/parser.h"

struct client_params {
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

void client_params_init(struct client_params *self);
void client_params_destroy(struct client_params *self);

/* Takes every message, so that fences keep their place, though input means nothing here. */
void client_params_on_message(struct client_params *self, const struct rfb_message *message,
                              struct delivery *delivery, uint64_t now_us);

/* Where it wants to hear of changes now. Empty if it wants no update. */
static inline box_t client_params_area(const struct client_params *self)
{
    return box_around(self->requested, self->continuous);
}
