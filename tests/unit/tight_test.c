#include "unit.h"

#include "decoder.h"
#include "encode/tight.h"
#include "rfb/messages.h"
#include "scene.h"

static struct rects encode(const struct frame *frame, enum tight_quality quality)
{
    struct tight *tight = tight_new(kernels_best());
    struct rects rects = {.lossy = region_empty()};
    tight_encode(tight, frame, frame_box(frame), quality, &rects);
    tight_free(tight);
    return rects;
}

static struct frame *frame_of(scene *source, int width, int height)
{
    struct frame *frame = frame_new(width, height);
    scene_draw(frame->pixels, width, frame_box(frame), source, 0x336699, 0, 330);
    return frame;
}

/* Decodes the scene again, and checks that it is exact wherever the encoder says so. */
static struct decoder_totals round_trip(scene *source, int width, int height,
                                        enum tight_quality quality)
{
    struct frame *frame = frame_of(source, width, height);
    struct rects rects = encode(frame, quality);
    struct buffer message = {0};
    rfb_write_update_head(&message, rects.count);
    buffer_put(&message, rects.bytes.data, rects.bytes.length);

    struct decoder decoder;
    decoder_init(&decoder, width, height, NULL);
    decoder_read_all(&decoder, &message);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (decoder.pixels[y * width + x] != *frame_at(frame, x, y))
                assert_true(region_has_point(&rects.lossy, x, y));
    assert_int_equal(region_area(&rects.lossy), decoder.totals.jpeg_area);

    struct decoder_totals totals = decoder.totals;
    decoder_destroy(&decoder);
    buffer_destroy(&rects.bytes);
    region_destroy(&rects.lossy);
    frame_unref(frame);
    return totals;
}

TEST(flat_colour_is_a_fill)
{
    struct frame *frame = frame_of(scene_flat, 300, 2);
    frame->pixels[7] |= 0xff000000;
    struct rects rects = encode(frame, TIGHT_NORMAL);
    assert_wrote(&rects.bytes, "\0\0\0\0\x01\x2c\0\x02\0\0\0\x07"
                               "\x80\x33\x66\x99");
    frame_unref(frame);
}

TEST(two_colours_are_bits_and_short_data_is_not_compressed)
{
    struct frame *frame = frame_of(scene_flat, 9, 2);
    *frame_at(frame, 8, 0) = *frame_at(frame, 1, 1) = 0x010203;
    struct rects rects = encode(frame, TIGHT_NORMAL);
    assert_wrote(&rects.bytes, "\0\0\0\0\0\x09\0\x02\0\0\0\x07"
                               "\x41\x01\x01\x33\x66\x99\x01\x02\x03"
                               "\x00\x80\x40\x00");
    frame_unref(frame);
}

TEST(text_takes_a_palette_even_at_the_lowest_quality)
{
    struct decoder_totals totals = round_trip(scene_text, 1280, 96, TIGHT_LOWEST);
    assert_int_equal(totals.palettes, 1);
    assert_int_equal(totals.rects, 1);
}

TEST(a_photograph_is_jpeg_unless_it_must_be_exact)
{
    struct decoder_totals lossy = round_trip(scene_photo, 640, 200, TIGHT_NORMAL);
    struct decoder_totals exact = round_trip(scene_photo, 640, 200, TIGHT_EXACT);
    assert_int_equal(lossy.jpeg_area, 640 * 200);
    assert_int_equal(exact.jpeg_area, 0);
    assert_true(lossy.bytes * 5 < exact.bytes);
}

TEST(text_beside_a_photograph_stays_exact)
{
    struct decoder_totals totals = round_trip(scene_article, 700, 180, TIGHT_NORMAL);
    assert_in_range(totals.jpeg_area, 320 * 140, 360 * 180);
}

TEST(every_awkward_size_decodes)
{
    static const int sides[] = {1, 2, 3, 4, 7, 8, 9, 33, 64};
    scene *const sources[] = {scene_noise, scene_bitmap, scene_article};
    for (size_t s = 0; s < ARRAY_LENGTH(sources); s++) {
        for (size_t i = 0; i < ARRAY_LENGTH(sides); i++) {
            for (size_t j = 0; j < ARRAY_LENGTH(sides); j++)
                round_trip(sources[s], sides[i], sides[j], TIGHT_LOW);
            round_trip(sources[s], 2048, sides[i], TIGHT_EXACT);
            round_trip(sources[s], sides[i], 2048, TIGHT_HIGH);
        }
    }
}

RUN_TESTS(cmocka_unit_test(flat_colour_is_a_fill),
          cmocka_unit_test(two_colours_are_bits_and_short_data_is_not_compressed),
          cmocka_unit_test(text_takes_a_palette_even_at_the_lowest_quality),
          cmocka_unit_test(a_photograph_is_jpeg_unless_it_must_be_exact),
          cmocka_unit_test(text_beside_a_photograph_stays_exact),
          cmocka_unit_test(every_awkward_size_decodes))
