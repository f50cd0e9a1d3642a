#include "encode/tight.h"

#include <assert.h>
#include <stdlib.h>
#include <turbojpeg.h>

#include "encode/palette.h"
#include "rfb/messages.h"
#include "screen/boxes.h"
#include "screen/content.h"

enum {
    CONTROL_RESET_STREAM_0 = 0x01,
    CONTROL_FILTER_FOLLOWS = 0x40,
    CONTROL_FILL = 0x80,
    CONTROL_JPEG = 0x90,
    FILTER_PALETTE = 1,
    MIN_COMPRESSED_SIZE = 12, /* the protocol sends anything shorter as it is */
    MAX_LENGTH_SIZE = 3,
};

/* MIN_PALETTE_AREA is the fewest pixels with which some rows pay for a palette of their own. */
enum {
    MIN_PALETTE_AREA = 8192,
    COLOURFUL_ROWS = 32
};

struct jpeg_settings {
    int quality;
    int subsampling;
};

static const struct jpeg_settings for_photos[] = {
    [TIGHT_HIGH] = {92, TJSAMP_444},   [TIGHT_NORMAL] = {80, TJSAMP_444},
    [TIGHT_LOW] = {60, TJSAMP_420},    [TIGHT_LOWER] = {35, TJSAMP_420},
    [TIGHT_LOWEST] = {20, TJSAMP_420},
};

static const struct jpeg_settings for_video[] = {
    [TIGHT_HIGH] = {90, TJSAMP_420},   [TIGHT_NORMAL] = {75, TJSAMP_420},
    [TIGHT_LOW] = {50, TJSAMP_420},    [TIGHT_LOWER] = {28, TJSAMP_420},
    [TIGHT_LOWEST] = {16, TJSAMP_420},
};

struct tight {
    const struct kernels *kernels;
    tjhandle jpeg;
    struct palette palette;
    struct deflater *deflater;
    enum deflate_end stream_end;
    uint8_t filtered[3 * BOXES_MAX_AREA];
};

enum tight_quality tight_quality_for(int level)
{
    static const enum tight_quality by_level[] = {
        TIGHT_LOWEST, TIGHT_LOWER,  TIGHT_LOWER,  TIGHT_LOW,  TIGHT_LOW,
        TIGHT_LOW,    TIGHT_NORMAL, TIGHT_NORMAL, TIGHT_HIGH, TIGHT_HIGH,
    };
    return level == RFB_NO_JPEG ? TIGHT_EXACT : by_level[level];
}

struct tight *tight_new(const struct kernels *kernels)
{
    struct tight *self = must_calloc(1, sizeof *self);
    self->kernels = kernels;
    self->deflater = deflater_new();
    self->jpeg = must_have(tjInitCompress());
    return self;
}

void tight_free(struct tight *self)
{
    tjDestroy(self->jpeg);
    deflater_free(self->deflater);
    free(self);
}

void tight_set_stream_end(struct tight *self, enum deflate_end end)
{
    self->stream_end = end;
}

static void start_rect(struct rects *out, box_t box, unsigned control)
{
    rfb_write_rect_head(&out->bytes, box, RFB_ENCODING_TIGHT);
    buffer_put_u8(&out->bytes, control);
    out->count++;
}

static void put_colour(struct buffer *out, uint32_t rgb)
{
    buffer_put_u8(out, rgb >> 16 & 0xff);
    buffer_put_u16(out, rgb & 0xffff);
}

/*
 * Reserves room for compressed data and for the length before it. The length's own size depends on
 * the data, so close_data closes the gap.
 */
static uint8_t *open_data(struct buffer *out, size_t max_size)
{
    return buffer_reserve(out, MAX_LENGTH_SIZE + max_size) + MAX_LENGTH_SIZE;
}

static void close_data(struct buffer *out, size_t size)
{
    uint8_t *length = out->data + out->length;
    size_t count = 0;
    size_t rest = size;
    for (; rest > 0x7f && count < MAX_LENGTH_SIZE - 1; rest >>= 7)
        length[count++] = (uint8_t)(rest | 0x80);
    length[count++] = (uint8_t)rest;
    if (count < MAX_LENGTH_SIZE)
        memmove(length + count, length + MAX_LENGTH_SIZE, size);
    out->length += count + size;
}

static void put_filtered(struct tight *self, size_t size, struct buffer *out)
{
    if (size < MIN_COMPRESSED_SIZE) {
        buffer_put(out, self->filtered, size);
        return;
    }
    close_data(out, deflate_into(self->deflater, self->filtered, size, self->stream_end,
                                 open_data(out, deflate_bound(size))));
}

/* Packs indices from one byte a pixel to one bit, in place. Each row starts on a byte. */
static size_t pack_bits(uint8_t *indices, box_t box)
{
    const uint8_t *in = indices;
    uint8_t *out = indices;
    for (int y = box.y1; y < box.y2; y++) {
        for (int left = box_width(box); left > 0; left -= 8) {
            unsigned bits = 0;
            for (int i = 0; i < MIN(left, 8); i++)
                bits |= (unsigned)*in++ << (7 - i);
            *out++ = (uint8_t)bits;
        }
    }
    return (size_t)(out - indices);
}

/* Writes a fill or palette rectangle. `palette` and the indices in `filtered` are the box's. */
static void write_indexed(struct tight *self, box_t box, struct rects *out)
{
    const struct palette *palette = &self->palette;
    if (palette->count == 1) {
        start_rect(out, box, CONTROL_FILL);
        put_colour(&out->bytes, palette->colours[0]);
        return;
    }
    start_rect(out, box, CONTROL_FILTER_FOLLOWS | CONTROL_RESET_STREAM_0);
    buffer_put_u8(&out->bytes, FILTER_PALETTE);
    buffer_put_u8(&out->bytes, (unsigned)palette->count - 1);
    for (int i = 0; i < palette->count; i++)
        put_colour(&out->bytes, palette->colours[i]);
    put_filtered(self, palette->count == 2 ? pack_bits(self->filtered, box) : box_area(box),
                 &out->bytes);
}

static void write_rgb(struct tight *self, const struct frame *frame, box_t box, struct rects *out)
{
    uint8_t *row = self->filtered;
    for (int y = box.y1; y < box.y2; y++, row += (size_t)3 * (size_t)box_width(box))
        self->kernels->pack_rgb(frame_at(frame, box.x1, y), box_width(box), row);
    start_rect(out, box, CONTROL_RESET_STREAM_0);
    put_filtered(self, 3 * box_area(box), &out->bytes);
}

static void write_jpeg(struct tight *self, const struct frame *frame, box_t box,
                       struct jpeg_settings settings, struct rects *out)
{
    int subsampling = settings.subsampling;
    int layout = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? TJPF_BGRX : TJPF_XRGB;
    unsigned long size = tjBufSize(box_width(box), box_height(box), subsampling);

    start_rect(out, box, CONTROL_JPEG);
    uint8_t *data = open_data(&out->bytes, size);
    if (tjCompress2(self->jpeg, (const uint8_t *)frame_at(frame, box.x1, box.y1), box_width(box),
                    frame->width * (int)sizeof *frame->pixels, box_height(box), layout, &data,
                    &size, subsampling, settings.quality,
                    TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0)
        must_have(NULL); /* with the room that tjBufSize asks for, it fails only for memory */
    close_data(&out->bytes, size);
    region_add_box(&out->lossy, box);
}

/*
 * Writes a box that is no photograph. It is cut between rows, so that one colourful icon does not
 * cost a page of text its palette.
 */
static void write_drawing(struct tight *self, const struct frame *frame, box_t box,
                          enum tight_quality quality, struct rects *out)
{
    while (!box_is_empty(box)) {
        box_t top = box;
        top.y2 = top.y1 + palette_index(&self->palette, self->kernels, frame, box, self->filtered);
        if (top.y2 == box.y2 || box_area(top) >= MIN_PALETTE_AREA) {
            write_indexed(self, top, out);
        } else {
            top.y2 = MIN(top.y2 + MAX(COLOURFUL_ROWS, MIN_PALETTE_AREA / box_width(box)), box.y2);
            if (quality >= TIGHT_LOWER && box_area(top) >= MIN_PALETTE_AREA)
                write_jpeg(self, frame, top, for_photos[TIGHT_LOW],
                           out); /* any coarser, and text cannot be read */
            else
                write_rgb(self, frame, top, out);
        }
        box.y1 = top.y2;
    }
}

void tight_encode(struct tight *self, const struct frame *frame, box_t box,
                  enum tight_quality quality, struct rects *out)
{
    assert(box_width(box) <= BOXES_MAX_WIDTH && box_area(box) <= BOXES_MAX_AREA);
    region_t photos = region_empty();
    if (quality != TIGHT_EXACT)
        content_find_photos(self->kernels, frame, box, &photos);

    struct boxes jpegs = {0};
    boxes_cover(&jpegs, &photos);
    for (int i = 0; i < jpegs.count; i++) {
        write_jpeg(self, frame, jpegs.items[i], for_photos[quality], out);
        region_add_box(&photos, jpegs.items[i]);
    }
    boxes_destroy(&jpegs);

    region_t rest = region_of_box(box);
    region_subtract(&rest, &photos);
    int count;
    const box_t *boxes = region_boxes(&rest, &count);
    for (int i = 0; i < count; i++)
        write_drawing(self, frame, boxes[i], quality, out);
    region_destroy(&rest);
    region_destroy(&photos);
}

void tight_encode_video(struct tight *self, const struct frame *frame, box_t box,
                        enum tight_quality quality, struct rects *out)
{
    if (quality == TIGHT_EXACT || box_area(box) < MIN_PALETTE_AREA)
        tight_encode(self, frame, box, quality, out);
    else
        write_jpeg(self, frame, box, for_video[quality], out);
}
