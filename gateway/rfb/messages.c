#include "rfb/messages.h"

void rfb_write_text(struct buffer *out, const char *text)
{
    buffer_put_u32(out, (uint32_t)strlen(text));
    buffer_put(out, text, strlen(text));
}

void rfb_write_server_init(struct buffer *out, int width, int height, const char *name)
{
    buffer_put_u16(out, (unsigned)width);
    buffer_put_u16(out, (unsigned)height);
    rfb_format_write(&rfb_native_format, out);
    rfb_write_text(out, name);
}

void rfb_write_colour_map(struct buffer *out, const struct rfb_format *format)
{
    unsigned count = 1U << format->bits_per_pixel;
    buffer_put_u8(out, RFB_SET_COLOUR_MAP);
    buffer_put_u8(out, 0);
    buffer_put_u16(out, 0);
    buffer_put_u16(out, count);
    for (unsigned pixel = 0; pixel < count; pixel++) {
        for (size_t i = 0; i < ARRAY_LENGTH(format->channels); i++) {
            struct rfb_channel channel = format->channels[i];
            buffer_put_u16(out, (pixel >> channel.shift & channel.max) * 0xffff / channel.max);
        }
    }
}

void rfb_write_end_of_continuous_updates(struct buffer *out)
{
    buffer_put_u8(out, RFB_END_OF_CONTINUOUS_UPDATES);
}

void rfb_write_fence(struct buffer *out, const struct rfb_fence *fence)
{
    buffer_put_u8(out, RFB_SERVER_FENCE);
    buffer_put(out, "\0\0\0", 3);
    buffer_put_u32(out, fence->flags);
    buffer_put_u8(out, fence->length);
    buffer_put(out, fence->payload, fence->length);
}

void rfb_write_image_piece(struct buffer *out, const struct rfb_image_piece *piece)
{
    buffer_put(out, (uint8_t[4]){RFB_IMAGE_PIECE}, 4);
    buffer_put_u32(out, piece->number);
    buffer_put_u32(out, piece->size);
    buffer_put_u32(out, piece->offset);
    buffer_put_u32(out, piece->length);
    buffer_put(out, piece->bytes, piece->length);
}

void rfb_write_update_head(struct buffer *out, unsigned rect_count)
{
    buffer_put_u8(out, RFB_UPDATE);
    buffer_put_u8(out, 0);
    buffer_put_u16(out, rect_count);
}

static void write_box(struct buffer *out, box_t box)
{
    buffer_put_u16(out, (unsigned)box.x1);
    buffer_put_u16(out, (unsigned)box.y1);
    buffer_put_u16(out, (unsigned)box_width(box));
    buffer_put_u16(out, (unsigned)box_height(box));
}

void rfb_write_rect_head(struct buffer *out, box_t box, enum rfb_encoding encoding)
{
    write_box(out, box);
    buffer_put_u32(out, (uint32_t)encoding);
}

void rfb_write_copy_rect(struct buffer *out, const struct copy *copy)
{
    rfb_write_rect_head(out, copy->to, RFB_ENCODING_COPY_RECT);
    buffer_put_u16(out, (unsigned)copy->from_x);
    buffer_put_u16(out, (unsigned)copy->from_y);
}

void rfb_write_name_rect(struct buffer *out, const char *name)
{
    rfb_write_rect_head(out, (box_t){0}, RFB_ENCODING_DESKTOP_NAME);
    rfb_write_text(out, name);
}

static uint32_t without_premultiplying(uint32_t argb)
{
    uint32_t alpha = argb >> 24;
    uint32_t result = alpha << 24;
    for (int shift = 0; alpha > 0 && shift < 24; shift += 8)
        result |= MIN(((argb >> shift & 0xff) * 255 + alpha / 2) / alpha, 255) << shift;
    return result;
}

static void put_rgba(struct buffer *out, uint32_t argb)
{
    buffer_put_u32(out, argb << 8 | argb >> 24);
}

/* Writes the cursor's mask: one bit a pixel, set where it is more opaque than not. */
static void write_cursor_mask(struct buffer *out, const struct cursor *cursor)
{
    const uint32_t *row = cursor->pixels;
    for (int y = 0; y < cursor->height; y++, row += cursor->width) {
        for (int x = 0; x < cursor->width; x += 8) {
            unsigned bits = 0;
            for (int i = 0; i < 8 && x + i < cursor->width; i++)
                bits |= row[x + i] >> 31 << (7 - i);
            buffer_put_u8(out, bits);
        }
    }
}

void rfb_write_cursor_rect(struct buffer *out, const struct cursor *cursor,
                           enum rfb_encoding encoding, const struct rfb_format *format)
{
    enum {
        VMWARE_ALPHA_CURSOR = 1
    };
    int count = cursor->width * cursor->height;
    rfb_write_rect_head(out, box_at(cursor->hot_x, cursor->hot_y, cursor->width, cursor->height),
                        encoding);

    if (encoding == RFB_ENCODING_ALPHA_CURSOR) {
        buffer_put_u32(out, RFB_ENCODING_RAW);
        for (int i = 0; i < count; i++)
            put_rgba(out, cursor->pixels[i]);
    } else if (encoding == RFB_ENCODING_VMWARE_CURSOR) {
        buffer_put_u8(out, VMWARE_ALPHA_CURSOR);
        buffer_put_u8(out, 0);
        for (int i = 0; i < count; i++)
            put_rgba(out, without_premultiplying(cursor->pixels[i]));
    } else {
        for (int i = 0; i < count; i++)
            rfb_format_put_pixel(format, without_premultiplying(cursor->pixels[i]), out);
        write_cursor_mask(out, cursor);
    }
}

void rfb_write_extended_size_rect(struct buffer *out, int width, int height,
                                  enum rfb_size_cause cause)
{
    /* The position holds the reason and the status; 1 and 1 are "you asked" and "prohibited". */
    rfb_write_rect_head(
        out,
        box_at(cause != RFB_SIZE_FROM_SERVER, cause == RFB_SIZE_REQUEST_REFUSED, width, height),
        RFB_ENCODING_EXTENDED_DESKTOP_SIZE);
    buffer_put_u8(out, 1); /* one screen */
    buffer_put(out, "\0\0\0", 3);
    buffer_put_u32(out, 1); /* its id; libvncclient ignores a screen whose id is 0 */
    write_box(out, box_at(0, 0, width, height));
    buffer_put_u32(out, 0); /* its flags */
}
