#include "client.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rfb/format.h"
#include "rfb/protocol.h"
#include "util/clock.h"

enum {
    WS_BINARY = 2,
    WS_CLOSE = 8,
    WS_PING = 9,
    WS_PONG = 10
};

/* In its order. H.264 (50) is there because Chromium offers it on a secure origin. */
static const int32_t novnc_encodings[] = {
    1,    50,   7,    -260, 16,   21,   5,    2,    6,           0,    -26,        -254, -223,
    -224, -258, -261, -308, -309, -312, -313, -307, -1063131698, -316, 0x574d5664, -239,
};

void give_up(const char *message)
{
    fprintf(stderr, "probe: %s\n", message);
    exit(1);
}

static void receive(struct client *self, void *bytes, size_t count)
{
    for (uint8_t *out = bytes; count > 0;) {
        if (self->start == self->end) {
            ssize_t got = read(self->fd, self->incoming, sizeof self->incoming);
            insist(got > 0, "the server hung up");
            self->start = 0;
            self->end = (size_t)got;
        }
        size_t part = MIN(count, self->end - self->start);
        memcpy(out, self->incoming + self->start, part);
        self->start += part;
        out += part;
        count -= part;
    }
}

/* Takes the payload. The mask is zero, which leaves it as it is. */
static void send_frame(struct client *self, unsigned opcode, struct buffer *payload)
{
    insist(payload->length < 126, "a message needs a longer frame");
    struct buffer frame = {0};
    buffer_put_u8(&frame, 0x80 | opcode);
    buffer_put_u8(&frame, 0x80 | (unsigned)payload->length);
    buffer_put_u32(&frame, 0);
    buffer_put(&frame, payload->data, payload->length);
    insist(write(self->fd, frame.data, frame.length) == (ssize_t)frame.length, "a write failed");
    buffer_destroy(&frame);
    buffer_destroy(payload);
}

static void send_bytes(struct client *self, const char *bytes, size_t count)
{
    struct buffer message = {0};
    buffer_put(&message, bytes, count);
    send_frame(self, WS_BINARY, &message);
}

/* Leaves `left_in_frame` at 0 if the frame was not data. */
static void open_frame(struct client *self)
{
    uint8_t head[8];
    receive(self, head, 2);
    unsigned opcode = head[0] & 0xf;
    uint64_t length = head[1] & 0x7f;
    if (length == 126) {
        receive(self, head, 2);
        length = read_u16(head);
    } else if (length == 127) {
        receive(self, head, 8);
        length = read_u32(head + 4);
    }
    insist(opcode != WS_CLOSE, "the server closed the WebSocket");
    self->left_in_frame = opcode == WS_PING ? 0 : length;
    if (opcode == WS_PING) {
        struct buffer payload = {0};
        receive(self, buffer_extend(&payload, length), length);
        send_frame(self, WS_PONG, &payload);
    }
}

static void read_payload(struct decoder *decoder, void *bytes, size_t count)
{
    struct client *self = CONTAINER_OF(decoder, struct client, decoder);
    for (uint8_t *out = bytes; count > 0;) {
        while (self->left_in_frame == 0)
            open_frame(self);
        size_t part = MIN(count, self->left_in_frame);
        receive(self, out, part);
        self->left_in_frame -= part;
        out += part;
        count -= part;
    }
}

static void open_websocket(struct client *self, int port, const char *path)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    int on = 1;
    self->fd = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    insist(connect(self->fd, (struct sockaddr *)&address, sizeof address) == 0, "cannot connect");
    dprintf(self->fd,
            "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
            path, port);

    struct buffer response = {0};
    while (!strstr(buffer_text(&response), "\r\n\r\n"))
        receive(self, buffer_extend(&response, 1), 1);
    insist(strstr(buffer_text(&response), " 101 "), "the upgrade was refused");
    buffer_destroy(&response);
}

/* FramebufferUpdateRequest and EnableContinuousUpdates have the same form. */
static void ask_for_screen(struct client *self, unsigned type, bool flag)
{
    struct buffer message = {0};
    buffer_put_u8(&message, type);
    buffer_put_u8(&message, flag);
    buffer_put_u32(&message, 0);
    buffer_put_u16(&message, (unsigned)self->decoder.width);
    buffer_put_u16(&message, (unsigned)self->decoder.height);
    send_frame(self, WS_BINARY, &message);
}

static void send_settings(struct client *self)
{
    struct rfb_format format = {32, 24, false, false, {{255, 0}, {255, 8}, {255, 16}}};
    struct buffer message = {0};
    buffer_put_u32(&message, (uint32_t)RFB_SET_PIXEL_FORMAT << 24);
    rfb_format_write(&format, &message);
    send_frame(self, WS_BINARY, &message);

    buffer_put_u32(&message, RFB_SET_ENCODINGS << 24 | ARRAY_LENGTH(novnc_encodings));
    for (size_t i = 0; i < ARRAY_LENGTH(novnc_encodings); i++)
        buffer_put_u32(
            &message,
            (uint32_t)novnc_encodings[novnc_encodings[i] == RFB_ENCODING_H264 && !self->offers_h264
                                          ? i + 1
                                          : i]);
    send_frame(self, WS_BINARY, &message);
}

static void paint_h264(struct decoder *decoder, box_t box, const uint8_t *bytes, size_t length)
{
    h264_paint(&CONTAINER_OF(decoder, struct client, decoder)->h264, decoder, box, bytes, length);
}

void client_connect(struct client *self, int port, const char *path, bool offers_h264)
{
    self->offers_h264 = offers_h264;
    open_websocket(self, port, path);

    uint8_t bytes[1024];
    read_payload(&self->decoder, bytes, 12);
    send_bytes(self, "RFB 003.008\n", 12);
    read_payload(&self->decoder, bytes, 1);
    read_payload(&self->decoder, bytes, bytes[0]);
    send_bytes(self, "\1", 1); /* no security */
    read_payload(&self->decoder, bytes, 4);
    insist(read_u32(bytes) == 0, "the server wants a password");
    send_bytes(self, "\1", 1); /* shared */
    read_payload(&self->decoder, bytes, 24);
    decoder_init(&self->decoder, read_u16(bytes), read_u16(bytes + 2), read_payload);
    self->decoder.paint_h264 = paint_h264;
    insist(read_u32(bytes + 20) <= sizeof bytes, "the desktop's name is too long");
    read_payload(&self->decoder, bytes, read_u32(bytes + 20));

    send_settings(self);
    ask_for_screen(self, RFB_UPDATE_REQUEST, false);
}

static void answer_fence(struct client *self)
{
    const struct decoder *decoder = &self->decoder;
    struct buffer message = {0};
    buffer_put_u32(&message, (uint32_t)RFB_CLIENT_FENCE << 24);
    buffer_put_u32(&message,
                   decoder->fence_flags & (RFB_FENCE_BLOCK_BEFORE | RFB_FENCE_BLOCK_AFTER));
    buffer_put_u8(&message, (unsigned)decoder->fence_payload.length);
    buffer_put(&message, decoder->fence_payload.data, decoder->fence_payload.length);
    send_frame(self, WS_BINARY, &message);
}

bool client_read(struct client *self)
{
    if (self->left_in_frame == 0)
        open_frame(self);
    if (self->left_in_frame == 0)
        return false;
    unsigned type = decoder_read_message(&self->decoder);
    if (type == RFB_SERVER_FENCE) {
        answer_fence(self);
    } else if (type == RFB_END_OF_CONTINUOUS_UPDATES) {
        self->continuous = true;
        ask_for_screen(self, RFB_ENABLE_CONTINUOUS_UPDATES, true);
    } else if (type == RFB_UPDATE && !self->continuous) {
        ask_for_screen(self, RFB_UPDATE_REQUEST, true);
    }
    return type == RFB_UPDATE;
}

bool client_await_update(struct client *self, uint64_t deadline_us)
{
    for (uint64_t now_us; (now_us = clock_now_us()) < deadline_us;) {
        struct pollfd socket = {.fd = self->fd, .events = POLLIN};
        int timeout_ms = (int)howmany(deadline_us - now_us, MILLISECOND_US);
        if ((self->start < self->end || poll(&socket, 1, timeout_ms) == 1) && client_read(self))
            return true;
    }
    return false;
}

void client_tap_key(struct client *self, uint32_t keysym)
{
    struct buffer message = {0};
    for (int down = 1; down >= 0; down--) {
        buffer_put_u32(&message, (uint32_t)(RFB_KEY_EVENT << 24 | down << 16));
        buffer_put_u32(&message, keysym);
    }
    send_frame(self, WS_BINARY, &message);
}
