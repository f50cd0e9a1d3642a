#include "encode/still.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

#include "encode/deflate.h"
#include "screen/kernels.h"

uint64_t still_fingerprint(const struct frame *frame)
{
    const struct kernels *kernels = kernels_best();
    uint8_t row[3 * FRAME_MAX_SIDE];
    uint64_t crc = (uint64_t)frame->width;
    for (int y = 0; y < frame->height; y++) {
        kernels->pack_rgb(frame_at(frame, 0, y), frame->width, row);
        crc = crc64_ecma_refl(crc, row, 3 * (size_t)frame->width);
    }
    return crc;
}

/* Starts a PNG chunk. The caller writes its data, and then passes the result to end_chunk. */
static size_t begin_chunk(struct buffer *out, const char type[static 4])
{
    buffer_put_u32(out, 0);
    buffer_put(out, type, 4);
    return out->length;
}

static void end_chunk(struct buffer *out, size_t start)
{
    size_t end = out->length;
    out->length = start - 8;
    buffer_put_u32(out, (uint32_t)(end - start));
    out->length = end;
    buffer_put_u32(out, crc32_gzip_refl(0, out->data + start - 4, end - start + 4));
}

/*
 * Compresses the frame as unfiltered PNG rows: on text and flat colour that compresses best, and it
 * costs nothing. It goes in bands, which stay in the processor's cache.
 */
static void put_rows(struct buffer *out, const struct frame *frame)
{
    enum {
        BAND_SIZE = 192 * 1024
    };
    const struct kernels *kernels = kernels_best();
    struct deflater *deflater = deflater_new();
    deflate_begin(deflater);
    struct buffer band = {0};
    for (int y = 0; y < frame->height; y++) {
        buffer_put_u8(&band, 0);
        kernels->pack_rgb(frame_at(frame, 0, y), frame->width,
                          buffer_extend(&band, 3 * (size_t)frame->width));
        bool is_last = y + 1 == frame->height;
        if (is_last || band.length >= BAND_SIZE) {
            deflate_piece(deflater, &band, is_last, out);
            band.length = 0;
        }
    }
    buffer_destroy(&band);
    deflater_free(deflater);
}

/* Writes the three chunks itself, because libpng is tied to zlib's slower deflate. */
void still_write_png(struct buffer *out, const struct frame *frame)
{
    static const uint8_t eight_bit_rgb[] = {8, 2, 0, 0, 0};
    buffer_put(out, "\x89PNG\r\n\x1a\n", 8);
    size_t start = begin_chunk(out, "IHDR");
    buffer_put_u32(out, (uint32_t)frame->width);
    buffer_put_u32(out, (uint32_t)frame->height);
    buffer_put(out, eight_bit_rgb, sizeof eight_bit_rgb);
    end_chunk(out, start);

    start = begin_chunk(out, "IDAT");
    put_rows(out, frame);
    end_chunk(out, start);

    end_chunk(out, begin_chunk(out, "IEND"));
}

static void write_jpeg(struct buffer *out, const struct frame *frame, int quality, int subsampling,
                       int flags)
{
    tjhandle jpeg = must_have(tjInitCompress());
    unsigned long size = tjBufSize(frame->width, frame->height, subsampling);
    uint8_t *bytes = buffer_reserve(out, size);
    if (tjCompress2(jpeg, (const uint8_t *)frame->pixels, frame->width, 0, frame->height, TJPF_BGRX,
                    &bytes, &size, subsampling, quality, TJFLAG_NOREALLOC | flags) != 0)
        must_have(NULL); /* with the room that tjBufSize asks for, it fails only for memory */
    out->length += size;
    tjDestroy(jpeg);
}

/* Keeps colour at full resolution, since a model has to read small coloured text in the picture. */
void still_write_jpeg(struct buffer *out, const struct frame *frame, int quality)
{
    write_jpeg(out, frame, quality, TJSAMP_444, 0);
}

/* A progressive file is the only kind for which TurboJPEG fits its Huffman tables to the picture.
 */
void still_write_thumbnail(struct buffer *out, const struct frame *frame, int quality)
{
    write_jpeg(out, frame, quality, TJSAMP_420, TJFLAG_PROGRESSIVE);
}
