/*
 * stream/image_sender.h: sends one viewer a copied image, a piece each time that it asks.
 *
 * Updates go between the pieces, so the picture keeps moving on a slow link. A viewer that stops
 * reading holds at most two pieces besides the newest image, which all viewers share.
 */
#pragma once

#include "pipeline/delivery.h"

/* All zero is a sender with nothing to send. */
struct image_sender {
    struct blob *image; /* NULL unless some of it is still to be sent */
    size_t sent;
    uint32_t number; /* counts only this viewer's images, so it tells nothing of hidden ones */
};

/* Tells a viewer that has just offered clipboard images that the gateway carries them. */
void image_sender_greet(struct delivery *delivery);

/* Sends the first piece of an image, in place of any earlier image, and takes a reference. */
void image_sender_start(struct image_sender *self, struct blob *image, struct delivery *delivery);

/* Sends the next piece, if `number` is that of the image that is being sent. */
void image_sender_continue(struct image_sender *self, uint32_t number, struct delivery *delivery);

/* Drops what is left of the image. */
void image_sender_stop(struct image_sender *self);
