#include "encode/movie.h"

#include <stdlib.h>
#include <string.h>

#if HAVE_X264
#include <libyuv/convert.h>
#include <x264.h>

enum {
    BLOCK = 16, /* the side of a macroblock */
    PLANES = 3,

    /* Small text can still be read at the first, and has lost its ringing at the second. */
    COARSE_QUANTISER = 37,
    FINE_QUANTISER = 23,
};

struct movie {
    int width;
    int height;
    int columns; /* of macroblocks */
    int rows;
    x264_t *encoder;
    x264_picture_t picture;
    x264_picture_t strip;   /* one row of macroblocks, before it is compared */
    struct frame *overlaid; /* such a row's pixels, with the cursor on them */
    uint8_t *hints;         /* for x264, by macroblock */
};

static x264_t *open_encoder(int width, int height)
{
    x264_param_t settings;
    x264_param_default_preset(&settings, "ultrafast", "zerolatency");
    settings.i_log_level = X264_LOG_NONE;
    settings.i_threads = 1;
    settings.b_sliced_threads = 0;
    settings.i_width = roundup(width, 2);
    settings.i_height = roundup(height, 2);
    settings.i_fps_num = 10;
    settings.i_fps_den = 1;
    settings.i_keyint_max = X264_KEYINT_MAX_INFINITE;
    settings.b_annexb = 0;
    settings.rc.i_rc_method = X264_RC_CQP;
    settings.rc.i_qp_constant = COARSE_QUANTISER;
    settings.rc.f_ip_factor = 8; /* a frame's own quantiser cannot go below what this leaves */
    settings.analyse.b_mb_info = 1;
    settings.analyse.i_luma_deadzone[0] = 6; /* or sharpening would leave most small errors */
    /* On text this saves a tenth of the bytes. A search that finds scrolls would double the CPU. */
    settings.analyse.intra = settings.analyse.inter = X264_ANALYSE_I4x4;

    settings.vui.i_colmatrix = 6; /* BT.601 in limited range, which libyuv makes */
    settings.vui.i_colorprim = 1; /* sRGB's primaries */
    settings.vui.i_transfer = 13; /* and its curve */
    x264_param_apply_profile(&settings, "baseline");
    return must_have(x264_encoder_open(&settings));
}

static void make_black_picture(x264_picture_t *picture, int width, int height)
{
    if (x264_picture_alloc(picture, X264_CSP_I420, width, height) < 0)
        must_have(NULL);
    size_t area = (size_t)width * (size_t)height;
    memset(picture->img.plane[0], 16, area);
    memset(picture->img.plane[1], 128, area / 4);
    memset(picture->img.plane[2], 128, area / 4);
}

struct movie *movie_new(int width, int height)
{
    struct movie *self = must_calloc(1, sizeof *self);
    *self = (struct movie){.width = width,
                           .height = height,
                           .columns = howmany(width, BLOCK),
                           .rows = howmany(height, BLOCK),
                           .encoder = open_encoder(width, height),
                           .overlaid = frame_new(width, BLOCK)};
    make_black_picture(&self->picture, self->columns * BLOCK, self->rows * BLOCK);
    make_black_picture(&self->strip, self->columns * BLOCK, BLOCK);
    self->hints = must_calloc((size_t)self->columns, (size_t)self->rows);
    return self;
}

void movie_free(struct movie *self)
{
    if (!self)
        return;
    x264_encoder_close(self->encoder);
    x264_picture_clean(&self->picture);
    x264_picture_clean(&self->strip);
    frame_unref(self->overlaid);
    free(self->hints);
    free(self);
}

static uint8_t *pixel_at(const x264_picture_t *picture, int plane, int x, int y)
{
    int shift = plane > 0;
    return picture->img.plane[plane] + (ptrdiff_t)(y >> shift) * picture->img.i_stride[plane] +
           (x >> shift);
}

/* Copies lines of one length, and returns whether any differed. Inlined, so that length is known.
 */
static inline bool copy_lines(uint8_t *to, const uint8_t *from, int stride, size_t length,
                              int count)
{
    for (; count > 0 && memcmp(to, from, length) == 0; count--)
        to += stride, from += stride;
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * stride, from + i * stride, length);
    return count > 0;
}

/* Takes a macroblock of the strip into the picture, and returns whether that has changed it. */
static bool take_block(struct movie *self, int x, box_t row)
{
    const x264_picture_t *to = &self->picture;
    const x264_picture_t *from = &self->strip;
    bool has_changed = copy_lines(pixel_at(to, 0, x, row.y1), pixel_at(from, 0, x, 0),
                                  to->img.i_stride[0], BLOCK, box_height(row));
    for (int plane = 1; plane < PLANES; plane++)
        has_changed |= copy_lines(pixel_at(to, plane, x, row.y1), pixel_at(from, plane, x, 0),
                                  to->img.i_stride[plane], BLOCK / 2, howmany(box_height(row), 2));
    return has_changed;
}

static void convert_row(struct movie *self, const uint32_t *pixels, box_t row)
{
    const x264_picture_t *strip = &self->strip;
    ARGBToI420((const uint8_t *)(pixels + row.x1), self->width * (int)sizeof *pixels,
               pixel_at(strip, 0, row.x1, 0), strip->img.i_stride[0], pixel_at(strip, 1, row.x1, 0),
               strip->img.i_stride[1], pixel_at(strip, 2, row.x1, 0), strip->img.i_stride[2],
               box_width(row), box_height(row));
}

/* The whole macroblocks of a row, from the first that the region touches to the last. */
static box_t find_span(const struct movie *self, const region_t *region, int y)
{
    box_t row =
        box_intersection(box_at(0, y, self->width, BLOCK), box_at(0, 0, self->width, self->height));
    region_t part = region_copy(region);
    region_clip(&part, row);
    box_t span = region_is_empty(&part) ? (box_t){0} : region_extents(&part);
    region_destroy(&part);
    return (box_t){span.x1 / BLOCK * BLOCK, row.y1, MIN(roundup(span.x2, BLOCK), row.x2), row.y2};
}

struct movie_change movie_paint(struct movie *self, const struct frame *frame,
                                const region_t *region, const struct cursor *cursor, int x, int y)
{
    struct movie_change change = {0};
    box_t under_cursor = cursor ? cursor_box(cursor_or_arrow(cursor), x, y) : (box_t){0};
    for (int top = 0; top < self->height; top += BLOCK) {
        box_t row = find_span(self, region, top);
        if (box_is_empty(row))
            continue;
        const uint32_t *pixels = frame_at(frame, 0, top);
        if (!box_is_empty(box_intersection(row, under_cursor))) {
            pixels = memcpy(self->overlaid->pixels, pixels,
                            (size_t)self->width * (size_t)box_height(row) * sizeof *pixels);
            frame_draw_cursor(self->overlaid, cursor, x, y - top);
        }
        convert_row(self, pixels, row);
        for (int left = row.x1; left < row.x2; left += BLOCK) {
            if (!take_block(self, left, row))
                continue;
            self->hints[top / BLOCK * self->columns + left / BLOCK] = 0;
            change.box = box_around(change.box, box_at(left, top, BLOCK, BLOCK));
            change.share += 1.0 / (self->columns * self->rows);
        }
    }
    return change;
}

void movie_encode(struct movie *self, bool is_key, bool is_fine, struct buffer *out)
{
    self->picture.i_type = is_key ? X264_TYPE_IDR : X264_TYPE_P;
    self->picture.i_qpplus1 = 1 + (is_fine ? FINE_QUANTISER : COARSE_QUANTISER);
    self->picture.i_pts++;
    self->picture.prop.mb_info = self->hints;

    x264_nal_t *units;
    int count;
    x264_picture_t encoded;
    int length = x264_encoder_encode(self->encoder, &units, &count, &self->picture, &encoded);
    if (length <= 0)
        must_have(NULL); /* with these settings it fails only for memory */
    buffer_put(out, units[0].p_payload, (size_t)length); /* they lie one after another */
    memset(self->hints, X264_MBINFO_CONSTANT, (size_t)self->columns * (size_t)self->rows);
}

#else

/* Nothing asks for these unless h264_is_built_in. */

struct movie *movie_new(int width, int height)
{
    (void)width, (void)height;
    abort();
}

void movie_free(struct movie *self)
{
    (void)self;
}

struct movie_change movie_paint(struct movie *self, const struct frame *frame,
                                const region_t *region, const struct cursor *cursor, int x, int y)
{
    (void)self, (void)frame, (void)region, (void)cursor, (void)x, (void)y;
    abort();
}

void movie_encode(struct movie *self, bool is_key, bool is_fine, struct buffer *out)
{
    (void)self, (void)is_key, (void)is_fine, (void)out;
    abort();
}

#endif
