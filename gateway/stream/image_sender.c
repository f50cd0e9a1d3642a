#include "stream/image_sender.h"

#include "rfb/messages.h"

#define PIECE_SIZE (256 * KIB) /* holds the picture up for 0.2 s at 10 Mbit/s */

void image_sender_greet(struct delivery *delivery)
{
    rfb_write_image_piece(delivery_message(delivery), &(struct rfb_image_piece){0});
}

void image_sender_start(struct image_sender *self, struct blob *image, struct delivery *delivery)
{
    image_sender_stop(self);
    *self = (struct image_sender){.image = blob_ref(image), .number = self->number + 1};
    image_sender_continue(self, self->number, delivery);
}

void image_sender_continue(struct image_sender *self, uint32_t number, struct delivery *delivery)
{
    if (!self->image || number != self->number)
        return;
    struct rfb_image_piece piece = {
        .number = number,
        .size = (uint32_t)self->image->length,
        .offset = (uint32_t)self->sent,
        .length = (uint32_t)MIN(self->image->length - self->sent, PIECE_SIZE),
        .bytes = self->image->data + self->sent,
    };
    struct buffer bytes = {0};
    rfb_write_image_piece(&bytes, &piece);
    struct blob *message = blob_from_buffer(&bytes);
    delivery_post(delivery, message);
    blob_unref(message);

    self->sent += piece.length;
    if (self->sent == self->image->length)
        image_sender_stop(self);
}

void image_sender_stop(struct image_sender *self)
{
    blob_unref(self->image);
    self->image = NULL;
}
