/* rfb/format.h: how a viewer wants its pixels. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

enum {
    RFB_FORMAT_SIZE = 16
};

struct rfb_format {
    uint8_t bits_per_pixel;
    uint8_t depth;
    bool big_endian;
    bool colour_map; /* if so, the fields below describe the one map that we give out */
    struct rfb_channel {
        uint16_t max;
        uint8_t shift;
    } channels[3]; /* red, green, blue */
};

/* The pixel format of a frame, which a viewer has until it asks for another. */
extern const struct rfb_format rfb_native_format;

/*
 * Parses a pixel format. Refuses what no encoder could write, such as a channel that
 * lies outside the pixel.
 */
bool rfb_format_parse(struct rfb_format *self, const uint8_t bytes[static RFB_FORMAT_SIZE],
                      struct error *error);
void rfb_format_write(const struct rfb_format *self, struct buffer *out);
bool rfb_format_equal(const struct rfb_format *a, const struct rfb_format *b);

/* Whether Tight sends this format as three bytes of red, green and blue, whatever its shifts. */
bool rfb_format_is_rgb24(const struct rfb_format *self);

/* Writes one 0xRRGGBB colour. */
void rfb_format_put_pixel(const struct rfb_format *self, uint32_t rgb, struct buffer *out);
