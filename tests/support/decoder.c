#include "decoder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rfb/protocol.h"

void decoder_require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "decoder: the server broke the protocol: %s\n", what);
        abort();
    }
}

static void resize(struct decoder *self, int width, int height)
{
    if (width == self->width && height == self->height)
        return;
    free(self->pixels);
    self->pixels = must_calloc((size_t)width * (size_t)height, sizeof *self->pixels);
    self->width = width;
    self->height = height;
}

void decoder_init(struct decoder *self, int width, int height,
                  void (*read)(struct decoder *self, void *bytes, size_t count))
{
    *self = (struct decoder){.read = read, .jpeg = tjInitDecompress()};
    resize(self, width, height);
    for (size_t i = 0; i < ARRAY_LENGTH(self->streams); i++)
        inflateInit(&self->streams[i]);
}

void decoder_destroy(struct decoder *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->streams); i++)
        inflateEnd(&self->streams[i]);
    tjDestroy(self->jpeg);
    buffer_destroy(&self->fence_payload);
    buffer_destroy(&self->packed);
    buffer_destroy(&self->plain);
    free(self->pixels);
}

/* Valid until the next call. */
static uint8_t *take(struct decoder *self, size_t count)
{
    uint8_t *bytes = buffer_reserve(&self->packed, count);
    self->read(self, bytes, count);
    self->totals.bytes += count;
    return bytes;
}

static uint32_t *row_of(const struct decoder *self, int x, int y)
{
    return self->pixels + (ptrdiff_t)y * self->width + x;
}

static uint32_t rgb(const uint8_t *bytes)
{
    return (uint32_t)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
}

static void paint_rgb(struct decoder *self, box_t box, const uint8_t *bytes, size_t step)
{
    for (int y = box.y1; y < box.y2 && !self->only_skims; y++)
        for (uint32_t *out = row_of(self, box.x1, y), *end = out + box_width(box); out < end;
             bytes += step)
            *out++ = rgb(bytes);
}

static void read_copy(struct decoder *self, box_t box)
{
    const uint8_t *bytes = take(self, 4);
    box_t from = box_at(read_u16(bytes), read_u16(bytes + 2), box_width(box), box_height(box));
    decoder_require(box_contains(box_at(0, 0, self->width, self->height), from),
                    "a copy from outside");
    for (int i = 0; i < box_height(box) && !self->only_skims; i++) {
        int row = from.y1 < box.y1 ? box_height(box) - 1 - i : i;
        memmove(row_of(self, box.x1, box.y1 + row), row_of(self, from.x1, from.y1 + row),
                (size_t)box_width(box) * sizeof(uint32_t));
    }
}

static size_t read_compact_length(struct decoder *self)
{
    size_t length = 0;
    for (int shift = 0; shift <= 14; shift += 7) {
        size_t byte = *take(self, 1);
        length |= (shift < 14 ? byte & 0x7f : byte) << shift;
        if (!(byte & 0x80))
            break;
    }
    return length;
}

static const uint8_t *read_filtered(struct decoder *self, z_stream *stream, size_t size)
{
    if (size < 12)
        return take(self, size);
    stream->avail_in = (uInt)read_compact_length(self);
    stream->next_in = take(self, stream->avail_in);
    if (self->only_skims)
        return stream->next_in;
    stream->next_out = buffer_reserve(&self->plain, size + 1);
    stream->avail_out = (uInt)size + 1;
    int status = inflate(stream, Z_SYNC_FLUSH);
    decoder_require((status == Z_OK || status == Z_STREAM_END) && stream->avail_out == 1 &&
                        !stream->avail_in,
                    "zlib data of the wrong size");
    return self->plain.data;
}

static void read_indexed(struct decoder *self, z_stream *stream, box_t box)
{
    uint32_t palette[256] = {0};
    int count = *take(self, 1) + 1;
    decoder_require(count >= 2, "a palette of one colour");
    for (int i = 0; i < count; i++)
        palette[i] = rgb(take(self, 3));

    size_t stride = (size_t)(count == 2 ? howmany(box_width(box), 8) : box_width(box));
    const uint8_t *row = read_filtered(self, stream, stride * (size_t)box_height(box));
    for (int y = box.y1; y < box.y2 && !self->only_skims; y++, row += stride) {
        uint32_t *out = row_of(self, box.x1, y);
        for (int x = 0; x < box_width(box); x++)
            out[x] = palette[count == 2 ? row[x / 8] >> (7 - x % 8) & 1 : row[x]];
    }
    self->totals.palettes++;
}

static void read_jpeg(struct decoder *self, box_t box)
{
    size_t length = read_compact_length(self);
    const uint8_t *bytes = take(self, length);
    if (self->only_skims)
        return;
    decoder_require(tjDecompress2(self->jpeg, bytes, length,
                                  (uint8_t *)row_of(self, box.x1, box.y1), box_width(box),
                                  self->width * 4, box_height(box), TJPF_BGRX, 0) == 0,
                    "a bad JPEG");
    for (int y = box.y1; y < box.y2; y++)
        for (uint32_t *out = row_of(self, box.x1, y), *end = out + box_width(box); out < end; out++)
            *out &= 0xffffff;
    self->totals.jpeg_area += box_area(box);
}

static void read_tight(struct decoder *self, box_t box)
{
    decoder_require(box_width(box) <= 2048, "a Tight rectangle over 2048 wide");
    unsigned control = *take(self, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(self->streams); i++)
        if (control >> i & 1)
            inflateReset(&self->streams[i]);

    z_stream *stream = &self->streams[control >> 4 & 3];
    if (control >> 4 == 8) {
        paint_rgb(self, box, take(self, 3), 0);
        self->totals.fills++;
    } else if (control >> 4 == 9) {
        read_jpeg(self, box);
    } else {
        unsigned filter = control & 0x40 ? *take(self, 1) : 0;
        decoder_require(!(control & 0x80) && filter <= 1, "a kind of Tight that noVNC 1.3 lacks");
        if (filter == 1)
            read_indexed(self, stream, box);
        else
            paint_rgb(self, box, read_filtered(self, stream, 3 * box_area(box)), 3);
    }
}

static void read_h264(struct decoder *self, box_t box)
{
    size_t length = read_u32(take(self, 8));
    const uint8_t *bytes = take(self, length);
    decoder_require(self->paint_h264 || self->only_skims, "H.264, which was not offered");
    if (length > 0 && self->paint_h264 && !self->only_skims)
        self->paint_h264(self, box, bytes, length);
}

static void read_text(struct decoder *self, box_t box)
{
    size_t length = read_u32(take(self, 4));
    const uint8_t *bytes = take(self, length);
    decoder_require(self->paint_text, "text, which was not offered");
    if (!self->only_skims)
        self->paint_text(self, box, bytes, length);
}

static void read_pixels(struct decoder *self, box_t box, int32_t encoding)
{
    decoder_require(box_contains(box_at(0, 0, self->width, self->height), box),
                    "a rectangle outside");
    self->totals.rects++;
    self->has_touched_watched |= !box_is_empty(box_intersection(box, self->watched));
    *(encoding == RFB_ENCODING_COPY_RECT ? &self->totals.copied_area
                                         : &self->totals.painted_area) += box_area(box);
    if (encoding == RFB_ENCODING_COPY_RECT)
        read_copy(self, box);
    else if (encoding == RFB_ENCODING_TIGHT)
        read_tight(self, box);
    else if (encoding == RFB_ENCODING_H264)
        read_h264(self, box);
    else if (encoding == RFB_ENCODING_TEXT)
        read_text(self, box);
    else
        paint_rgb(self, box, take(self, 4 * box_area(box)), 4);
}

/* Returns false for LastRect. */
static bool read_rect(struct decoder *self)
{
    enum {
        QEMU_KEYS = -258,
        QEMU_LEDS = -261
    }; /* which the peers send */
    const uint8_t *head = take(self, 12);
    box_t box = box_at(read_u16(head), read_u16(head + 2), read_u16(head + 4), read_u16(head + 6));
    int32_t encoding = (int32_t)read_u32(head + 8);

    switch (encoding) {
    case RFB_ENCODING_RAW:
    case RFB_ENCODING_COPY_RECT:
    case RFB_ENCODING_TIGHT:
    case RFB_ENCODING_H264:
    case RFB_ENCODING_TEXT:
        read_pixels(self, box, encoding);
        break;
    case RFB_ENCODING_EXTENDED_DESKTOP_SIZE:
        take(self, (size_t)16 * *take(self, 4));
        resize(self, box_width(box), box_height(box));
        break;
    case RFB_ENCODING_DESKTOP_SIZE:
        resize(self, box_width(box), box_height(box));
        break;
    case RFB_ENCODING_CURSOR:
        self->cursor = box;
        take(self, 4 * box_area(box) + (size_t)(howmany(box_width(box), 8) * box_height(box)));
        break;
    case RFB_ENCODING_VMWARE_CURSOR:
        self->cursor = box;
        take(self, (*take(self, 2) == 1 ? 4 : 8) * box_area(box));
        break;
    case RFB_ENCODING_DESKTOP_NAME:
        take(self, read_u32(take(self, 4)));
        break;
    case RFB_ENCODING_EXTENDED_MOUSE_BUTTONS:
        break;
    case QEMU_LEDS:
        take(self, 1);
        break;
    default:
        decoder_require(encoding == RFB_ENCODING_LAST_RECT || encoding == QEMU_KEYS,
                        "an unknown encoding");
    }
    return encoding != RFB_ENCODING_LAST_RECT;
}

unsigned decoder_read_message(struct decoder *self)
{
    enum {
        BELL = 2
    };
    unsigned type = *take(self, 1);
    if (type == RFB_UPDATE) {
        for (unsigned left = read_u16(take(self, 3) + 1); left > 0 && read_rect(self);)
            left--;
    } else if (type == RFB_SERVER_FENCE) {
        self->fence_flags = read_u32(take(self, 7) + 3);
        size_t length = *take(self, 1);
        self->fence_payload.length = 0;
        buffer_put(&self->fence_payload, take(self, length), length);
    } else if (type == RFB_SERVER_CUT_TEXT) {
        take(self, (size_t)llabs((int32_t)read_u32(take(self, 7) + 3)));
    } else {
        decoder_require(type == RFB_END_OF_CONTINUOUS_UPDATES || type == BELL,
                        "an unknown message");
    }
    return type;
}

static void read_from_memory(struct decoder *self, void *bytes, size_t count)
{
    decoder_require(count <= (size_t)(self->end - self->next), "a message that is cut short");
    memcpy(bytes, self->next, count);
    self->next += count;
}

void decoder_read_all(struct decoder *self, struct buffer *messages)
{
    self->read = read_from_memory;
    self->next = (const uint8_t *)buffer_text(messages);
    self->end = self->next + messages->length;
    while (self->next < self->end)
        decoder_read_message(self);
    buffer_destroy(messages);
}
