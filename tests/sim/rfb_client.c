#include "encode/cut_text.h"
#include "text_decoder.h"
#include "world.h"

/* Sends a message and takes its bytes. Now and then it goes in two packets. */
static void send(struct rfb_client *self, struct buffer bytes, enum meaning meaning)
{
    self->sent += bytes.length;
    struct buffer rest = {0};
    if (bytes.length > 1 && dice_one_in(16)) {
        size_t first = (size_t)dice_between(1, (int)bytes.length - 1);
        buffer_put(&rest, bytes.data + first, bytes.length - first);
        bytes.length = first;
    }
    wire_send_up(self->wire, (struct packet){PACKET_DATA, meaning, .bytes = bytes});
    if (rest.length > 0)
        wire_send_up(self->wire, (struct packet){PACKET_DATA, meaning, .bytes = rest});
}

static struct buffer begin(const void *bytes, size_t length)
{
    struct buffer message = {0};
    buffer_put(&message, bytes, length);
    return message;
}

#define BYTES(...) begin((uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

void rfb_client_key(struct rfb_client *self, uint32_t keysym, bool down)
{
    struct buffer message = BYTES(RFB_KEY_EVENT, down, 0, 0);
    buffer_put_u32(&message, keysym);
    send(self, message, MEANS_INPUT);
}

void rfb_client_pointer(struct rfb_client *self, unsigned buttons)
{
    struct buffer message = BYTES(RFB_POINTER_EVENT, (uint8_t)buttons);
    buffer_put_u16(&message, (unsigned)dice_between(0, self->decoder.width));
    buffer_put_u16(&message, (unsigned)dice_between(0, self->decoder.height));
    send(self, message, MEANS_INPUT);
}

void rfb_client_paste(struct rfb_client *self, const char *text)
{
    bool is_image = self->has_images && dice_one_in(2);
    const char *start = is_image ? MARK_IMAGE_START : "";
    struct buffer message = BYTES(is_image ? RFB_PASTE_IMAGE : RFB_CLIENT_CUT_TEXT, 0, 0, 0);
    buffer_put_u32(&message, (uint32_t)(strlen(start) + strlen(text)));
    buffer_printf(&message, "%s%s", start, text);
    send(self, message, MEANS_NOTHING);
}

void rfb_client_resize(struct rfb_client *self, int width, int height)
{
    struct buffer message = BYTES(RFB_SET_DESKTOP_SIZE, 0);
    buffer_put_u16(&message, (unsigned)width);
    buffer_put_u16(&message, (unsigned)height);
    buffer_put(&message, (uint8_t[2 + 16]){1}, 2 + 16);
    send(self, message, MEANS_NOTHING);
    self->resizes_asked++;
}

/* Asks for the next update of the whole screen, or for all that follow. */
static void ask(struct rfb_client *self, uint8_t type, bool flag)
{
    self->asked_for = box_at(0, 0, self->decoder.width, self->decoder.height);
    struct buffer message = BYTES(type, flag, 0, 0, 0, 0);
    buffer_put_u16(&message, (unsigned)self->decoder.width);
    buffer_put_u16(&message, (unsigned)self->decoder.height);
    send(self, message, MEANS_NOTHING);
}

/* Our page offers all that the decoder knows. A stock viewer offers some of it. */
static void send_preferences(struct rfb_client *self)
{
    static const struct {
        int32_t encoding;
        int left_out; /* by one in so many stock viewers */
    } offers[] = {
        {RFB_ENCODING_COPY_RECT, 4},
        {RFB_ENCODING_TIGHT, 6},
        {RFB_ENCODING_QUALITY_9 - 3, 2},
        {RFB_ENCODING_LAST_RECT, 2},
        {RFB_ENCODING_FENCE, 2},
        {RFB_ENCODING_CONTINUOUS_UPDATES, 2},
        {RFB_ENCODING_VMWARE_CURSOR, 2},
        {RFB_ENCODING_DESKTOP_NAME, 2},
        {RFB_ENCODING_EXTENDED_CLIPBOARD, 2},
        {RFB_ENCODING_EXTENDED_DESKTOP_SIZE, 2},
    };
    send(self,
         BYTES(RFB_SET_PIXEL_FORMAT, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0, 0,
               0),
         MEANS_NOTHING);
    struct buffer message = BYTES(RFB_SET_ENCODINGS, 0, 0, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(offers); i++)
        if (self->wire->is_pages || !dice_one_in(offers[i].left_out))
            buffer_put_u32(&message, (uint32_t)offers[i].encoding);
    if (self->wire->is_pages && dice_one_in(2)) { /* the others are pages of an older release */
        buffer_put_u32(&message, RFB_ENCODING_TEXT);
        buffer_put_u32(&message, RFB_ENCODING_CLIPBOARD_IMAGES);
    }
    buffer_put_u32(&message, (uint32_t)RFB_ENCODING_DESKTOP_SIZE);
    message.data[3] = (uint8_t)(message.length / 4 - 1);
    send(self, message, MEANS_NOTHING);
    ask(self, RFB_UPDATE_REQUEST, false);
}

/* Takes the next step of the handshake, and returns how many bytes that was; 0 if it lacks some. */
static size_t read_handshake(struct rfb_client *self, const uint8_t *bytes, size_t length)
{
    static const size_t sizes[] = {12, 2, 4, 24};
    size_t size = sizes[self->phase];
    if (self->phase == AWAITS_SERVER_INIT && length >= size)
        size += read_u32(bytes + 20);
    if (length < size)
        return 0;
    if (self->phase == AWAITS_VERSION) {
        send(self, begin(bytes, size), MEANS_NOTHING);
    } else if (self->phase < AWAITS_SERVER_INIT) {
        send(self, BYTES(1), MEANS_NOTHING); /* no security, and then a shared screen */
    } else {
        decoder_init(&self->decoder, read_u16(bytes), read_u16(bytes + 2), NULL);
        text_decoder_attach(&self->decoder);
        send_preferences(self);
        count(self->wire->is_pages ? SAW_PAGE_JOINED : SAW_STOCK_JOINED);
    }
    self->phase++;
    return size;
}

bool rfb_client_shows_curtain(const struct rfb_client *self)
{
    return self->decoder.pixels[0] == 0;
}

static void on_update(struct rfb_client *self, struct decoder_totals before)
{
    const struct decoder *decoder = &self->decoder;
    viewers_check_update(self);
    if (decoder->totals.texts > before.texts)
        viewers_check_text(self, decoder->totals.text_starts > before.text_starts);
    self->has_ended_update = true;
    count(SAW_UPDATE);
    if (decoder->totals.copied_area > before.copied_area)
        count(SAW_SCROLL);
    if (decoder->totals.jpeg_area > before.jpeg_area)
        count(SAW_JPEG);
    if (decoder->totals.rects > before.rects && rfb_client_shows_curtain(self))
        count(SAW_CURTAIN);
    if (!self->is_continuous)
        ask(self, RFB_UPDATE_REQUEST, true);
    else if (!box_equal(self->asked_for, box_at(0, 0, decoder->width, decoder->height)))
        ask(self, RFB_ENABLE_CONTINUOUS_UPDATES, true);
}

static void on_cut_text(struct rfb_client *self, const uint8_t *bytes, size_t length)
{
    const struct wire *wire = self->wire;
    uint32_t flags = (int32_t)read_u32(bytes + 4) < 0 ? read_u32(bytes + 8) : 0;
    uint8_t plain[64];
    if (flags == (CUT_NOTIFY | CUT_FORMAT_TEXT)) {
        struct buffer message = BYTES(RFB_CLIENT_CUT_TEXT, 0, 0, 0, 0xff, 0xff, 0xff, 0xfc);
        buffer_put_u32(&message, CUT_REQUEST | CUT_FORMAT_TEXT);
        send(self, message, MEANS_NOTHING);
    } else if (flags == (CUT_PROVIDE | CUT_FORMAT_TEXT)) {
        uLongf size = sizeof plain;
        uncompress(plain, &size, bytes + 12, length - 12); /* the stream need not have an end */
        CHECK(size > 4, "the clipboard's text does not inflate");
        bytes = plain;
        length = size;
    }
    marks_check_text(&wire->world->marks, wire->person, bytes, length, "the clipboard");
}

/* Reads a piece of an image, and returns its size; 0 if it is not all there. A mark fits in one. */
static size_t read_image_piece(struct rfb_client *self, const uint8_t *bytes, size_t length)
{
    const struct wire *wire = self->wire;
    size_t head = 20;
    if (length < head || length < head + read_u32(bytes + 16))
        return 0;
    size_t size = read_u32(bytes + 16);
    CHECK(wire->is_pages, "a stock viewer was sent an image");
    self->has_images = true;
    marks_check_text(&wire->world->marks, wire->person, bytes + head, size, "a copied image");
    return head + size;
}

static void read_or_jump(struct decoder *decoder, void *bytes, size_t count)
{
    if (count > (size_t)(decoder->end - decoder->next))
        longjmp(CONTAINER_OF(decoder, struct rfb_client, decoder)->cut_short, 1);
    memcpy(bytes, decoder->next, count);
    decoder->next += count;
}

static unsigned decode(struct decoder *decoder, const uint8_t *bytes, size_t length,
                       bool only_skims)
{
    decoder->read = read_or_jump;
    decoder->next = bytes;
    decoder->end = bytes + length;
    decoder->only_skims = only_skims;
    return decoder_read_message(decoder);
}

/* The decoder cannot stop half-way, so a message is skimmed first to see that it is all there. */
static bool is_whole(struct rfb_client *self, const uint8_t *bytes, size_t length)
{
    if (setjmp(self->cut_short))
        return false;
    decode(&self->decoder, bytes, length, true);
    return true;
}

/* Reads the next message, and returns its size; 0 if it is not all there. */
static size_t read_message(struct rfb_client *self, const uint8_t *bytes, size_t length)
{
    struct decoder *decoder = &self->decoder;
    if (length > 0 && bytes[0] == RFB_IMAGE_PIECE)
        return read_image_piece(self, bytes, length);
    if (!is_whole(self, bytes, length))
        return 0;
    struct decoder_totals before = decoder->totals;
    unsigned type = decode(decoder, bytes, length, false);
    size_t size = (size_t)(decoder->next - bytes);
    if (type == RFB_UPDATE) {
        on_update(self, before);
    } else if (type == RFB_SERVER_CUT_TEXT) {
        on_cut_text(self, bytes, size);
    } else if (type == RFB_SERVER_FENCE) {
        struct buffer answer = begin(bytes, size);
        answer.data[4] = 0; /* the flag that makes it a request */
        send(self, answer, MEANS_NOTHING);
    } else if (type == RFB_END_OF_CONTINUOUS_UPDATES) {
        self->is_continuous = true;
        ask(self, RFB_ENABLE_CONTINUOUS_UPDATES, true);
    }
    return size;
}

void rfb_client_receive(struct rfb_client *self, const struct packet *packet)
{
    if (self->excluded != packet->excluded)
        self->excluded_updates = 0;
    self->excluded = packet->excluded;
    if (self->era != packet->era)
        self->has_ended_update = false;
    self->era = packet->era;

    struct buffer *inbox = &self->inbox;
    buffer_put(inbox, packet->bytes.data, packet->bytes.length);
    size_t taken = 0;
    for (size_t size = 1; size > 0 && taken < inbox->length; taken += size)
        size = (self->phase == IS_WATCHING ? read_message : read_handshake)(
            self, inbox->data + taken, inbox->length - taken);
    inbox->length -= taken;
    memmove(inbox->data, inbox->data + taken, inbox->length);
}

void rfb_client_start(struct rfb_client *self, struct wire *wire)
{
    *self = (struct rfb_client){.wire = wire};
}

void rfb_client_stop(struct rfb_client *self)
{
    wire_hang_up(self->wire);
    text_decoder_detach(&self->decoder);
    if (self->phase == IS_WATCHING)
        decoder_destroy(&self->decoder);
    buffer_destroy(&self->inbox);
    *self = (struct rfb_client){0};
}
