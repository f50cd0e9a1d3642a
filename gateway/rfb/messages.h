/* rfb/messages.h: what the server says after the handshake, apart from encoded pixels. */
#pragma once

#include "rfb/parser.h"
#include "screen/cursor.h"
#include "screen/delta.h"

/* Writes a string with its length before it. */
void rfb_write_text(struct buffer *out, const char *text);

void rfb_write_server_init(struct buffer *out, int width, int height, const char *name);
void rfb_write_colour_map(struct buffer *out, const struct rfb_format *format);
void rfb_write_end_of_continuous_updates(struct buffer *out);
void rfb_write_fence(struct buffer *out, const struct rfb_fence *fence);

/* A part of a copied image. All zero, it tells a viewer that the gateway carries images. */
struct rfb_image_piece {
    uint32_t number; /* of the image */
    uint32_t size;   /* of all of it */
    uint32_t offset;
    uint32_t length;
    const uint8_t *bytes;
};

void rfb_write_image_piece(struct buffer *out, const struct rfb_image_piece *piece);

/* Writes the head of an update, which `rect_count` rectangles are to follow. */
void rfb_write_update_head(struct buffer *out, unsigned rect_count);

void rfb_write_rect_head(struct buffer *out, box_t box, enum rfb_encoding encoding);
void rfb_write_copy_rect(struct buffer *out, const struct copy *copy);
void rfb_write_name_rect(struct buffer *out, const char *name);
void rfb_write_cursor_rect(struct buffer *out, const struct cursor *cursor,
                           enum rfb_encoding encoding, const struct rfb_format *format);

enum rfb_size_cause {
    RFB_SIZE_FROM_SERVER,
    RFB_SIZE_REQUEST_GRANTED,
    RFB_SIZE_REQUEST_REFUSED,
};

void rfb_write_extended_size_rect(struct buffer *out, int width, int height,
                                  enum rfb_size_cause cause);
