/* rfb/protocol.h: the numbers of the RFB protocol (RFC 6143 and the community's rfbproto). */
#pragma once

enum rfb_security {
    RFB_SECURITY_NONE = 1,
    RFB_SECURITY_PASSWORD = 2,
};

enum rfb_security_result {
    RFB_SECURITY_OK = 0,
    RFB_SECURITY_FAILED = 1,
    RFB_SECURITY_TOO_MANY_TRIES = 2, /* only in RFB 3.3 */
};

enum rfb_client_message {
    RFB_SET_PIXEL_FORMAT = 0,
    RFB_SET_ENCODINGS = 2,
    RFB_UPDATE_REQUEST = 3,
    RFB_KEY_EVENT = 4,
    RFB_POINTER_EVENT = 5,
    RFB_CLIENT_CUT_TEXT = 6,
    RFB_PASTE_IMAGE = 80, /* these two are Porthole's own, and need RFB_ENCODING_CLIPBOARD_IMAGES */
    RFB_NEXT_IMAGE_PIECE = 81,
    RFB_ENABLE_CONTINUOUS_UPDATES = 150,
    RFB_CLIENT_FENCE = 248,
    RFB_SET_DESKTOP_SIZE = 251,
};

/* Messages of UltraVNC and PalmVNC, which their viewers and SSVNC send without asking first. */
enum rfb_ignored_message {
    RFB_SET_SCALE = 8,
    RFB_SET_SERVER_INPUT = 9,
    RFB_SET_SINGLE_WINDOW = 10,
    RFB_TEXT_CHAT = 11,
    RFB_SET_SCALE_FACTOR = 15,
};

enum rfb_server_message {
    RFB_UPDATE = 0,
    RFB_SET_COLOUR_MAP = 1,
    RFB_SERVER_CUT_TEXT = 3,
    RFB_IMAGE_PIECE = 80, /* Porthole's own */
    RFB_END_OF_CONTINUOUS_UPDATES = 150,
    RFB_SERVER_FENCE = 248,
};

enum rfb_encoding {
    RFB_ENCODING_RAW = 0,
    RFB_ENCODING_COPY_RECT = 1,
    RFB_ENCODING_RRE = 2,
    RFB_ENCODING_HEXTILE = 5,
    RFB_ENCODING_ZLIB = 6,
    RFB_ENCODING_TIGHT = 7,
    RFB_ENCODING_ZRLE = 16,
    RFB_ENCODING_H264 = 50,

    /* Porthole's own, which docs/protocol.md specifies. They spell PHTX, PHSM, PHCI and PHS. */
    RFB_ENCODING_TEXT = 0x50485458,
    RFB_ENCODING_SMALL = 0x5048534d,
    RFB_ENCODING_CLIPBOARD_IMAGES = 0x50484349,
    RFB_ENCODING_SHRINK_0 =
        0x50485300, /* plus the factor by which the viewer shrinks the picture */

    RFB_ENCODING_QUALITY_0 = -32,
    RFB_ENCODING_QUALITY_9 = -23,
    RFB_ENCODING_DESKTOP_SIZE = -223,
    RFB_ENCODING_LAST_RECT = -224,
    RFB_ENCODING_CURSOR = -239,
    RFB_ENCODING_DESKTOP_NAME = -307,
    RFB_ENCODING_EXTENDED_DESKTOP_SIZE = -308,
    RFB_ENCODING_FENCE = -312,
    RFB_ENCODING_CONTINUOUS_UPDATES = -313,
    RFB_ENCODING_ALPHA_CURSOR = -314,
    RFB_ENCODING_EXTENDED_MOUSE_BUTTONS = -316,
    RFB_ENCODING_EXTENDED_CLIPBOARD = -1063131698, /* 0xc0a1e5ce */
    RFB_ENCODING_VMWARE_CURSOR = 0x574d5664,
};

#define RFB_FENCE_BLOCK_BEFORE 0x1U
#define RFB_FENCE_BLOCK_AFTER 0x2U
#define RFB_FENCE_SYNC_NEXT 0x4U
#define RFB_FENCE_REQUEST 0x80000000U

enum {
    RFB_MAX_FENCE_PAYLOAD = 64,
    RFB_CHALLENGE_SIZE = 16,
    RFB_PASSWORD_LENGTH = 8,
    RFB_UNTIL_LAST_RECT = 0xffff, /* in place of an update's count of rectangles */
};
