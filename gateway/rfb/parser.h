/* rfb/parser.h: a viewer's messages after the handshake, from bytes cut at any point. */
#pragma once

#include "rfb/features.h"
#include "rfb/input.h"
#include "screen/region.h"

enum {
    RFB_MAX_ENCODINGS = 256,             /* real viewers offer fewer than 40 */
    RFB_MAX_CUT_TEXT = 16 * 1024 * 1024, /* on the wire, for an image too */
};

struct rfb_fence {
    uint32_t flags;
    uint8_t length;
    uint8_t payload[RFB_MAX_FENCE_PAYLOAD];
};

struct rfb_cut_text {
    bool is_extended;
    uint32_t flags;       /* the first word of an extended one; otherwise 0 */
    const uint8_t *bytes; /* with that word, until the next read. NULL if they were passed over */
    size_t length;
};

struct rfb_message {
    enum rfb_client_message type;
    union {
        struct rfb_format format;
        struct rfb_features features;
        struct rfb_fence fence;
        struct rfb_cut_text cut_text; /* also for a pasted image */
        uint32_t image_number;        /* whose next piece is asked for */
        struct {
            bool incremental;
            box_t area;
        } request;
        struct {
            bool enable;
            box_t area;
        } continuous;
        struct {
            bool down;
            uint32_t keysym;
        } key;
        struct {
            unsigned buttons; /* bit 0 is button 1 */
            int x;
            int y;
        } pointer;
        box_t size;
    };
};

/* The state of parsing one viewer's messages. All zero is a parser at the start of a message. */
struct rfb_parser {
    uint8_t store[4 + 4 * RFB_MAX_ENCODINGS];
    size_t stored;
    size_t to_skip;     /* the part of the last message that nothing needs */
    bool keeps_text;    /* set by the owner; without it, a paste is passed over as it arrives */
    struct buffer text; /* or a pasted image */
    bool has_extended_buttons; /* the last SetEncodings offered them, which changes PointerEvent */
    bool has_images; /* it offered clipboard images, without which their messages are unknown */
};

void rfb_parser_destroy(struct rfb_parser *self);

enum rfb_parser_result {
    RFB_PARSER_NOT_YET,
    RFB_PARSER_MESSAGE,
    RFB_PARSER_FAILED, /* for good: RFB has no way to find the start of the next message */
};

/* Parses the next message that is not an ignored one, and takes no bytes beyond its end. */
enum rfb_parser_result rfb_parser_read(struct rfb_parser *self, struct rfb_input *input,
                                       struct rfb_message *message, struct error *error);
