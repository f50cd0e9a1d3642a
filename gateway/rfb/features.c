#include "rfb/features.h"

#include <assert.h>

static void add_encoding(struct rfb_features *self, enum rfb_encoding encoding)
{
    for (int i = 0; i < self->encoding_count; i++)
        if (self->encodings[i] == encoding)
            return;
    assert(self->encoding_count < RFB_MAX_PIXEL_ENCODINGS);
    self->encodings[self->encoding_count++] = encoding;
}

static int cursor_rank(enum rfb_encoding encoding)
{
    switch (encoding) {
    case RFB_ENCODING_ALPHA_CURSOR:
        return 3;
    case RFB_ENCODING_VMWARE_CURSOR: /* has alpha too, and is the one that noVNC knows */
        return 2;
    case RFB_ENCODING_CURSOR:
        return 1;
    default:
        return 0;
    }
}

static void add_offer(struct rfb_features *self, int32_t offer)
{
    switch (offer) {
    case RFB_ENCODING_RAW:
    case RFB_ENCODING_RRE:
    case RFB_ENCODING_HEXTILE:
    case RFB_ENCODING_ZLIB:
    case RFB_ENCODING_TIGHT:
    case RFB_ENCODING_ZRLE:
        add_encoding(self, offer);
        break;
    case RFB_ENCODING_TEXT:
        self->text = true;
        break;
    case RFB_ENCODING_H264:
        self->h264 = true;
        break;
    case RFB_ENCODING_COPY_RECT:
        self->copy_rect = true;
        break;
    case RFB_ENCODING_LAST_RECT:
        self->last_rect = true;
        break;
    case RFB_ENCODING_DESKTOP_NAME:
        self->desktop_name = true;
        break;
    case RFB_ENCODING_DESKTOP_SIZE:
        self->desktop_size = true;
        break;
    case RFB_ENCODING_EXTENDED_DESKTOP_SIZE:
        self->extended_desktop_size = true;
        break;
    case RFB_ENCODING_EXTENDED_CLIPBOARD:
        self->extended_clipboard = true;
        break;
    case RFB_ENCODING_CLIPBOARD_IMAGES:
        self->clipboard_images = true;
        break;
    case RFB_ENCODING_EXTENDED_MOUSE_BUTTONS:
        self->extended_mouse_buttons = true;
        break;
    case RFB_ENCODING_FENCE:
        self->fence = true;
        break;
    case RFB_ENCODING_CONTINUOUS_UPDATES:
        self->continuous_updates = true;
        break;
    default:
        if (offer >= RFB_ENCODING_QUALITY_0 && offer <= RFB_ENCODING_QUALITY_9)
            self->quality =
                self->quality == RFB_NO_JPEG ? offer - RFB_ENCODING_QUALITY_0 : self->quality;
        else if (offer >= RFB_ENCODING_SHRINK_0 + RFB_MIN_SHRINK &&
                 offer <= RFB_ENCODING_SHRINK_0 + RFB_MAX_SHRINK)
            self->shrink = offer - RFB_ENCODING_SHRINK_0;
        else if (cursor_rank(offer) > cursor_rank(self->cursor_encoding))
            self->cursor_encoding = offer;
    }
}

struct rfb_features rfb_features_parse(const uint8_t *list, size_t count)
{
    struct rfb_features self = {.quality = RFB_NO_JPEG, .cursor_encoding = RFB_ENCODING_RAW};
    for (size_t i = 0; i < count; i++)
        add_offer(&self, (int32_t)read_u32(list + 4 * i));
    return self;
}

/*
 * Whether ZRLE comes out right in this format. libvncserver always shortens ZRLE's 32-bit
 * pixels to three bytes, which is right only up to depth 24, and it drops the wrong byte if a
 * channel reaches the top bit.
 */
static bool suits_zrle(const struct rfb_format *format)
{
    for (size_t i = 0; i < ARRAY_LENGTH(format->channels); i++)
        if ((uint32_t)format->channels[i].max << format->channels[i].shift >> 31)
            return false;
    return format->bits_per_pixel < 32 || format->depth <= 24;
}

enum rfb_encoding rfb_features_choose(const struct rfb_features *self,
                                      const struct rfb_format *format)
{
    for (int i = 0; i < self->encoding_count; i++) {
        enum rfb_encoding encoding = self->encodings[i];
        if ((encoding != RFB_ENCODING_TIGHT || rfb_format_is_rgb24(format)) &&
            (encoding != RFB_ENCODING_ZRLE || suits_zrle(format)))
            return encoding;
    }
    return RFB_ENCODING_RAW;
}
