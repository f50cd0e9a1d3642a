/* rfb/features.h: what a viewer's SetEncodings says that it can do. */
#pragma once

#include "rfb/format.h"
#include "rfb/protocol.h"

enum {
    RFB_NO_JPEG = -1,
    RFB_MIN_SHRINK = 2,
    RFB_MAX_SHRINK = 16,
    RFB_MAX_PIXEL_ENCODINGS = 16, /* more than we can write */
};

struct rfb_features {
    enum rfb_encoding
        encodings[RFB_MAX_PIXEL_ENCODINGS]; /* those of ours that it offered, its favourite first */
    int encoding_count;
    int quality;                       /* 0 to 9, or RFB_NO_JPEG */
    enum rfb_encoding cursor_encoding; /* the best that it offered; RFB_ENCODING_RAW for none */
    int shrink; /* how many times smaller than its size it shows the picture; 0 if it does not say
                 */
    bool text;
    bool h264;
    bool copy_rect;
    bool last_rect;
    bool desktop_name;
    bool desktop_size;
    bool extended_desktop_size;
    bool extended_clipboard;
    bool clipboard_images;
    bool extended_mouse_buttons;
    bool fence;
    bool continuous_updates;
};

/*
 * Parses the list of SetEncodings, `count` numbers of four bytes each. An empty list gives the
 * features that a viewer starts with.
 */
struct rfb_features rfb_features_parse(const uint8_t *list, size_t count);

/* The viewer's favourite among the encodings that we can write in this format. */
enum rfb_encoding rfb_features_choose(const struct rfb_features *self,
                                      const struct rfb_format *format);
