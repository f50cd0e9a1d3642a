#include "rfb/parser.h"

#include <stdlib.h>

/* The size of one entry in SetDesktopSize. */
enum {
    SCREEN_SIZE = 16
};

enum {
    /* In a PointerEvent's mask, it is button 8, or with extended buttons says that a byte follows.
     */
    EXTENDED_MARKER = 0x80,
    BACK_AND_FORWARD = 0x03, /* in that byte, whose other bits are reserved */
};

/* The size of a message's fixed part, with the type's byte; 0 for an unknown type. */
static size_t head_size(const struct rfb_parser *self, uint8_t type)
{
    if (type == RFB_PASTE_IMAGE || type == RFB_NEXT_IMAGE_PIECE)
        return self->has_images ? 8 : 0;
    static const uint8_t sizes[256] = {
        [RFB_SET_PIXEL_FORMAT] = 4 + RFB_FORMAT_SIZE,
        [RFB_SET_ENCODINGS] = 4,
        [RFB_UPDATE_REQUEST] = 10,
        [RFB_KEY_EVENT] = 8,
        [RFB_POINTER_EVENT] = 6,
        [RFB_CLIENT_CUT_TEXT] = 8,
        [RFB_ENABLE_CONTINUOUS_UPDATES] = 10,
        [RFB_CLIENT_FENCE] = 9,
        [RFB_SET_DESKTOP_SIZE] = 8,
        [RFB_SET_SCALE] = 4,
        [RFB_SET_SERVER_INPUT] = 4,
        [RFB_SET_SINGLE_WINDOW] = 6,
        [RFB_TEXT_CHAT] = 8,
        [RFB_SET_SCALE_FACTOR] = 4,
    };
    return sizes[type];
}

static bool is_ignored(uint8_t type)
{
    return (type >= RFB_SET_SCALE && type <= RFB_TEXT_CHAT) || type == RFB_SET_SCALE_FACTOR;
}

/* How much follows the head: bytes to store, or bytes to skip. */
struct tail {
    size_t stored;
    size_t skipped;
    size_t text; /* both together, where they are clipboard text or an image */
};

static bool is_extended_pointer(const struct rfb_parser *self)
{
    return self->has_extended_buttons && self->store[1] & EXTENDED_MARKER;
}

static bool measure_tail(const struct rfb_parser *self, struct tail *tail, struct error *error)
{
    const uint8_t *head = self->store;
    *tail = (struct tail){0};
    switch (head[0]) {
    case RFB_SET_ENCODINGS:
        tail->stored = (size_t)4 * read_u16(head + 2);
        return read_u16(head + 2) <= RFB_MAX_ENCODINGS ||
               error_set(error, "%u encodings were offered; the limit is %d", read_u16(head + 2),
                         RFB_MAX_ENCODINGS);
    case RFB_POINTER_EVENT:
        tail->stored = is_extended_pointer(self);
        return true;
    case RFB_CLIENT_FENCE:
        tail->stored = head[8];
        return head[8] <= RFB_MAX_FENCE_PAYLOAD ||
               error_set(error, "a fence carries %u bytes; the limit is %d", head[8],
                         RFB_MAX_FENCE_PAYLOAD);
    case RFB_CLIENT_CUT_TEXT: /* a negative length marks the extended form */
        tail->text = (size_t)llabs((int32_t)read_u32(head + 4));
        tail->stored = head[4] & 0x80 ? MIN(tail->text, 4) : 0;
        tail->skipped = tail->text - tail->stored;
        return tail->text <= RFB_MAX_CUT_TEXT ||
               error_set(error, "clipboard text of %zu bytes was sent; the limit is %d", tail->text,
                         RFB_MAX_CUT_TEXT);
    case RFB_PASTE_IMAGE:
        tail->text = tail->skipped = read_u32(head + 4);
        return tail->text <= RFB_MAX_CUT_TEXT ||
               error_set(error, "an image of %zu bytes was sent; the limit is %d", tail->text,
                         RFB_MAX_CUT_TEXT);
    case RFB_SET_DESKTOP_SIZE:
        tail->skipped = (size_t)SCREEN_SIZE * head[6];
        return true;
    case RFB_TEXT_CHAT: /* a negative length opens or closes the chat */
        tail->skipped = head[4] & 0x80 ? 0 : read_u32(head + 4);
        return true;
    default:
        return true;
    }
}

static box_t read_box(const uint8_t *bytes)
{
    return box_at(read_u16(bytes), read_u16(bytes + 2), read_u16(bytes + 4), read_u16(bytes + 6));
}

static bool decode(struct rfb_parser *self, struct rfb_message *message, struct error *error)
{
    const uint8_t *bytes = self->store;
    message->type = bytes[0];
    switch (message->type) {
    case RFB_SET_PIXEL_FORMAT:
        return rfb_format_parse(&message->format, bytes + 4, error);
    case RFB_SET_ENCODINGS:
        message->features = rfb_features_parse(bytes + 4, read_u16(bytes + 2));
        self->has_extended_buttons = message->features.extended_mouse_buttons;
        self->has_images = message->features.clipboard_images;
        break;
    case RFB_UPDATE_REQUEST:
        message->request.incremental = bytes[1];
        message->request.area = read_box(bytes + 2);
        break;
    case RFB_ENABLE_CONTINUOUS_UPDATES:
        message->continuous.enable = bytes[1];
        message->continuous.area = read_box(bytes + 2);
        break;
    case RFB_KEY_EVENT:
        message->key.down = bytes[1];
        message->key.keysym = read_u32(bytes + 4);
        break;
    case RFB_POINTER_EVENT:
        message->pointer.buttons = bytes[1];
        if (is_extended_pointer(self))
            message->pointer.buttons =
                (unsigned)((bytes[1] & ~EXTENDED_MARKER) | (bytes[6] & BACK_AND_FORWARD) << 7);
        message->pointer.x = read_u16(bytes + 2);
        message->pointer.y = read_u16(bytes + 4);
        break;
    case RFB_CLIENT_FENCE:
        message->fence = (struct rfb_fence){.flags = read_u32(bytes + 4), .length = bytes[8]};
        memcpy(message->fence.payload, bytes + 9, message->fence.length);
        break;
    case RFB_CLIENT_CUT_TEXT:
        message->cut_text = (struct rfb_cut_text){.is_extended = bytes[4] & 0x80};
        if ((int32_t)read_u32(bytes + 4) <= -4)
            message->cut_text.flags = read_u32(bytes + 8);
        break;
    case RFB_PASTE_IMAGE:
        message->cut_text = (struct rfb_cut_text){0};
        break;
    case RFB_NEXT_IMAGE_PIECE:
        message->image_number = read_u32(bytes + 4);
        break;
    case RFB_SET_DESKTOP_SIZE:
        message->size = box_at(0, 0, read_u16(bytes + 2), read_u16(bytes + 4));
        break;
    }
    return true;
}

void rfb_parser_destroy(struct rfb_parser *self)
{
    buffer_destroy(&self->text);
}

/*
 * Collects clipboard text or an image, and returns whether it is whole. Memory grows with what
 * arrives, not with what was announced.
 */
static bool gather_text(struct rfb_parser *self, struct rfb_input *input, size_t head,
                        struct tail tail)
{
    if (self->text.length == 0)
        buffer_put(&self->text, self->store + head, tail.stored);
    size_t count = MIN(tail.text - self->text.length, input->length);
    buffer_put(&self->text, input->bytes, count);
    rfb_input_skip(input, count);
    return self->text.length == tail.text;
}

static enum rfb_parser_result read_any(struct rfb_parser *self, struct rfb_input *input,
                                       struct rfb_message *message, struct error *error)
{
    if (self->stored == 0)
        buffer_destroy(&self->text);
    size_t skipped = MIN(self->to_skip, input->length);
    rfb_input_skip(input, skipped);
    self->to_skip -= skipped;

    if (!rfb_input_gather(input, self->store, &self->stored, 1))
        return RFB_PARSER_NOT_YET;
    size_t head = head_size(self, self->store[0]);
    if (head == 0) {
        error_set(error, "message type %u is unknown", self->store[0]);
        return RFB_PARSER_FAILED;
    }
    if (!rfb_input_gather(input, self->store, &self->stored, head))
        return RFB_PARSER_NOT_YET;

    struct tail tail;
    if (!measure_tail(self, &tail, error))
        return RFB_PARSER_FAILED;
    if (!rfb_input_gather(input, self->store, &self->stored, head + tail.stored))
        return RFB_PARSER_NOT_YET;

    /* A text that was begun is finished, even if the owner has changed its mind. */
    bool is_paste = self->store[0] == RFB_CLIENT_CUT_TEXT || self->store[0] == RFB_PASTE_IMAGE;
    bool has_text = is_paste && (self->keeps_text || self->text.length > 0);
    if (has_text && !gather_text(self, input, head, tail))
        return RFB_PARSER_NOT_YET;

    self->stored = 0;
    self->to_skip = has_text ? 0 : tail.skipped;
    if (!decode(self, message, error))
        return RFB_PARSER_FAILED;
    if (has_text) {
        message->cut_text.bytes = (const uint8_t *)buffer_text(&self->text);
        message->cut_text.length = self->text.length;
    }
    return RFB_PARSER_MESSAGE;
}

enum rfb_parser_result rfb_parser_read(struct rfb_parser *self, struct rfb_input *input,
                                       struct rfb_message *message, struct error *error)
{
    enum rfb_parser_result result;
    do
        result = read_any(self, input, message, error);
    while (result == RFB_PARSER_MESSAGE && is_ignored(self->store[0]));
    return result;
}
