#include "rfb/format.h"

const struct rfb_format rfb_native_format = {
    .bits_per_pixel = 32,
    .depth = 24,
    .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
    .channels = {{255, 16}, {255, 8}, {255, 0}},
};

static const struct rfb_format mapped_format = {
    .bits_per_pixel = 8,
    .depth = 8,
    .colour_map = true,
    .channels = {{7, 0}, {7, 3}, {3, 6}},
};

bool rfb_format_parse(struct rfb_format *self, const uint8_t bytes[static RFB_FORMAT_SIZE],
                      struct error *error)
{
    static const char *const names[] = {"red", "green", "blue"};
    unsigned bits = bytes[0];
    if (bits != 8 && bits != 16 && bits != 32)
        return error_set(error, "a pixel has 8, 16 or 32 bits, not %u", bits);
    if (!bytes[3]) {
        *self = mapped_format;
        return bits == 8 || error_set(error, "a colour map needs 8-bit pixels, not %u-bit", bits);
    }

    *self =
        (struct rfb_format){.bits_per_pixel = bytes[0], .depth = bytes[1], .big_endian = bytes[2]};
    for (size_t i = 0; i < ARRAY_LENGTH(self->channels); i++) {
        struct rfb_channel channel = {read_u16(bytes + 4 + 2 * i), bytes[10 + i]};
        if (channel.max == 0 || channel.shift >= bits ||
            (uint64_t)channel.max << channel.shift >> bits)
            return error_set(error, "%s (maximum %u, shift %u) does not fit a %u-bit pixel",
                             names[i], channel.max, channel.shift, bits);
        /* A maximum is one less than a power of two. SSVNC's 8 colours say 2, and mean 1. */
        channel.max = (uint16_t)((1U << (31 - __builtin_clz(channel.max + 1U))) - 1);
        self->channels[i] = channel;
    }
    return true;
}

void rfb_format_write(const struct rfb_format *self, struct buffer *out)
{
    buffer_put_u8(out, self->bits_per_pixel);
    buffer_put_u8(out, self->depth);
    buffer_put_u8(out, self->big_endian);
    buffer_put_u8(out, !self->colour_map);
    for (size_t i = 0; i < ARRAY_LENGTH(self->channels); i++)
        buffer_put_u16(out, self->channels[i].max);
    for (size_t i = 0; i < ARRAY_LENGTH(self->channels); i++)
        buffer_put_u8(out, self->channels[i].shift);
    buffer_put(out, "\0\0\0", 3);
}

bool rfb_format_equal(const struct rfb_format *a, const struct rfb_format *b)
{
    for (size_t i = 0; i < ARRAY_LENGTH(a->channels); i++)
        if (a->channels[i].max != b->channels[i].max ||
            a->channels[i].shift != b->channels[i].shift)
            return false;
    return a->bits_per_pixel == b->bits_per_pixel && a->depth == b->depth &&
           a->big_endian == b->big_endian && a->colour_map == b->colour_map;
}

bool rfb_format_is_rgb24(const struct rfb_format *self)
{
    return self->bits_per_pixel == 32 && self->depth == 24 && self->channels[0].max == 255 &&
           self->channels[1].max == 255 && self->channels[2].max == 255;
}

void rfb_format_put_pixel(const struct rfb_format *self, uint32_t rgb, struct buffer *out)
{
    uint32_t pixel = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(self->channels); i++) {
        uint32_t value = rgb >> (16 - 8 * i) & 0xff;
        pixel |= (value * self->channels[i].max + 127) / 255 << self->channels[i].shift;
    }
    for (int bit = 0; bit < self->bits_per_pixel; bit += 8)
        buffer_put_u8(out,
                      pixel >> (self->big_endian ? self->bits_per_pixel - 8 - bit : bit) & 0xff);
}
