/* The handshake and the messages. However the bytes are cut, they must come out the same. */
#include "fuzz.h"

#include "rfb/handshake.h"
#include "rfb/parser.h"

struct reader {
    struct rfb_handshake handshake;
    struct rfb_parser parser;
    bool is_greeted;
    bool has_failed;
    struct buffer record;
};

static void use_message(struct reader *self, const struct rfb_message *message)
{
    buffer_put_u8(&self->record, message->type);
    if (message->type == RFB_SET_PIXEL_FORMAT)
        rfb_format_put_pixel(&message->format, 0xffffff, &self->record);
    else if (message->type == RFB_SET_ENCODINGS)
        buffer_put_u32(&self->record,
                       (uint32_t)rfb_features_choose(&message->features, &rfb_native_format));
    else if (message->type == RFB_POINTER_EVENT)
        buffer_put_u16(&self->record, message->pointer.buttons);
    else if (message->type == RFB_CLIENT_FENCE)
        buffer_put(&self->record, message->fence.payload, message->fence.length);
    else if (message->type == RFB_NEXT_IMAGE_PIECE)
        buffer_put_u32(&self->record, message->image_number);
    else if ((message->type == RFB_CLIENT_CUT_TEXT || message->type == RFB_PASTE_IMAGE) &&
             message->cut_text.bytes)
        buffer_put(&self->record, message->cut_text.bytes, message->cut_text.length);
}

static void take_some(struct reader *self, struct rfb_input *input)
{
    struct error error;
    if (!self->is_greeted) {
        enum rfb_handshake_result result =
            rfb_handshake_read(&self->handshake, input, &self->record, &error);
        if (result == RFB_HANDSHAKE_PASSWORD)
            rfb_handshake_judge(&self->handshake, RFB_SECURITY_OK, NULL, &self->record);
        self->is_greeted = result == RFB_HANDSHAKE_DONE;
        self->has_failed = result == RFB_HANDSHAKE_FAILED;
        return;
    }
    struct rfb_message message;
    enum rfb_parser_result result = rfb_parser_read(&self->parser, input, &message, &error);
    self->has_failed = result == RFB_PARSER_FAILED;
    if (result == RFB_PARSER_MESSAGE)
        use_message(self, &message);
}

static struct buffer read_in_pieces(unsigned settings, const uint8_t *bytes, size_t length,
                                    size_t piece)
{
    struct reader reader = {.parser.keeps_text = settings & 1};
    rfb_handshake_init(&reader.handshake, &reader.record);
    if (settings & 2)
        reader.handshake.security = RFB_SECURITY_PASSWORD;
    for (size_t at = 0; at < length; at += piece)
        for (struct rfb_input input = {bytes + at, MIN(piece, length - at)};
             input.length > 0 && !reader.has_failed;)
            take_some(&reader, &input);
    rfb_parser_destroy(&reader.parser);
    buffer_put_u8(&reader.record, reader.has_failed);
    return reader.record;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (length == 0)
        return 0;
    struct buffer whole = read_in_pieces(bytes[0], bytes + 1, length - 1, length);
    struct buffer cut = read_in_pieces(bytes[0], bytes + 1, length - 1, 1 + bytes[0] / 4U);
    assert(whole.length == cut.length && memcmp(whole.data, cut.data, cut.length) == 0);
    buffer_destroy(&whole);
    buffer_destroy(&cut);
    return 0;
}
