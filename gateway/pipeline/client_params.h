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
    } resize;                     /* set by whoever takes the request */
    bool needs_cursor;            /* it may have none, or one in an earlier format */
    bool awaits_extended_buttons; /* it has offered them, and uses them once that is confirmed */

    bool has_waiting_fence;
    struct rfb_fence waiting_fence; /* answered along with the next message */
};

void client_params_init(struct client_params *self);
void client_params_destroy(struct client_params *self);

/* Answers a fence that waits for the next message. Call it before each message, of any type. */
void client_params_answer_waiting_fence(struct client_params *self, struct delivery *delivery);

/* Takes a message about the format, the encodings, updates or fences. Others mean nothing here. */
void client_params_on_message(struct client_params *self, const struct rfb_message *message,
                              struct delivery *delivery, uint64_t now_us);

/* The area in which the viewer wants to hear of changes now. Empty if it wants no update. */
static inline box_t client_params_area(const struct client_params *self)
{
    return box_around(self->requested, self->continuous);
}
