/* The text encoding, from frames to decoded pixels, and the pool of its encoders. */
#include "unit.h"

#include "encode/text/bands.h"
#include "encode/text/pool.h"
#include "rfb/messages.h"
#include "scene.h"
#include "text_decoder.h"
#include "util/clock.h"

struct pair {
    struct text *text;
    struct decoder decoder;
    struct frame *frame;
    uint64_t now_us;
    bool allows_jpeg;
    region_t left; /* by the last update */
};

static void pair_init(struct pair *self, int width, int height)
{
    *self = (struct pair){.text = text_new(kernels_best(), 0),
                          .frame = frame_new(width, height),
                          .left = region_empty()};
    decoder_init(&self->decoder, width, height, NULL);
    text_decoder_attach(&self->decoder);
}

static void pair_destroy(struct pair *self)
{
    text_unref(self->text);
    text_decoder_detach(&self->decoder);
    decoder_destroy(&self->decoder);
    frame_unref(self->frame);
    region_destroy(&self->left);
}

static void check_painted(const struct pair *self, box_t box)
{
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            if (self->decoder.pixels[y * self->frame->width + x] !=
                    (*frame_at(self->frame, x, y) & PIXEL_RGB) &&
                !region_has_point(&self->left, x, y))
                fail_msg("(%d, %d) is wrong", x, y);
}

/* Sends the box, checks all of it that was not left, and returns the number of bytes. */
static size_t send(struct pair *self, box_t box)
{
    region_t wanted = region_of_box(box);
    struct boxes bands = {0};
    struct rects rects = {0};
    struct text_order order = {self->frame, &wanted, .is_exact = !self->allows_jpeg,
                               .now_us = self->now_us};
    region_clear(&self->left);
    bands_cover(&bands, self->frame, &wanted);
    for (int i = 0; i < bands.count; i++)
        text_encode(self->text, &order, bands.items[i], &rects, &self->left);

    struct buffer update = {0};
    size_t size = rects.bytes.length;
    rfb_write_update_head(&update, rects.count);
    buffer_put(&update, buffer_text(&rects.bytes), size);
    decoder_read_all(&self->decoder, &update);
    check_painted(self, box);
    buffer_destroy(&rects.bytes);
    boxes_destroy(&bands);
    region_destroy(&wanted);
    return size;
}

/* Draws over the whole frame and sends it, a while after the last time. */
static size_t show(struct pair *self, scene *source, uint32_t seed)
{
    scene_draw(self->frame->pixels, self->frame->width, frame_box(self->frame), source, seed, 0, 0);
    self->now_us += 2 * SECOND_US;
    return send(self, frame_box(self->frame));
}

/* Short strokes of random colours, which are neither a photograph nor ever the same twice. */
static uint32_t scene_confetti(uint32_t seed, int x, int y)
{
    return x % 2 && y % 8 < 5 ? scene_noise(seed, x, y) : 0xffffff;
}

TEST(any_box_of_any_scene_arrives_exact)
{
    scene *const scenes[] = {scene_text,   scene_photo, scene_noise,   scene_article,
                             scene_bitmap, scene_flat,  scene_confetti};
    struct pair pair;
    pair_init(&pair, 333, 211);
    uint32_t seed = 1;
    for (int i = 0; i < 400; i++) {
        int side = i % 4 ? 40 : 333;
        box_t box = box_at(random_between(&seed, 0, 332), random_between(&seed, 0, 210),
                           random_between(&seed, 1, side), random_between(&seed, 1, side));
        box = box_intersection(box, frame_box(pair.frame));
        scene_draw(pair.frame->pixels, 333, box, scenes[i % 7], seed % 5, 0, 0);
        *frame_at(pair.frame, box.x1, box.y1) |= ~PIXEL_RGB; /* which X may leave there */
        pair.now_us += SECOND_US;
        send(&pair, box);
        assert_false(region_touches(&pair.left, box));
    }
    pair_destroy(&pair);
}

TEST(the_widest_and_the_tallest_frames_arrive_exact)
{
    for (int i = 0; i < 2; i++) {
        struct pair pair;
        pair_init(&pair, i ? 3 : FRAME_MAX_SIDE, i ? FRAME_MAX_SIDE : 3);
        show(&pair, scene_confetti, 1);
        assert_true(region_is_empty(&pair.left));
        show(&pair, scene_flat, 0x123456);
        pair_destroy(&pair);
    }
}

TEST(what_has_been_seen_comes_back_for_almost_nothing)
{
    scene *const scenes[] = {scene_text, scene_photo};
    for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
        struct pair pair;
        pair_init(&pair, 512, 320);
        size_t first = show(&pair, scenes[i], 1);
        show(&pair, scenes[i], 2);
        assert_in_range(show(&pair, scenes[i], 1), 1, first / 10);
        assert_true(region_is_empty(&pair.left));
        pair_destroy(&pair);
    }
}

TEST(a_photograph_is_left_to_jpeg_until_it_is_known)
{
    struct pair pair;
    pair_init(&pair, 256, 256);
    pair.allows_jpeg = true;
    assert_in_range(show(&pair, scene_photo, 1), 1, 100);
    assert_int_equal(region_area(&pair.left), 256 * 256);
    pair.allows_jpeg = false;
    show(&pair, scene_photo, 1);
    pair.allows_jpeg = true;
    show(&pair, scene_flat, 0);
    assert_in_range(show(&pair, scene_photo, 1), 1, 100);
    assert_true(region_is_empty(&pair.left));
    pair_destroy(&pair);
}

/* By then the indexes are full of stale and colliding entries. */
TEST(what_has_made_way_is_sent_again)
{
    scene *const scenes[] = {scene_confetti, scene_photo};
    for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
        struct pair pair;
        pair_init(&pair, 512, 320);
        size_t first = show(&pair, scenes[i], 1);
        for (uint32_t seed = 2; seed < (i ? 6 : 14); seed++)
            show(&pair, scenes[i], seed);
        assert_true(show(&pair, scenes[i], 1) > first / 2);
        assert_true(region_is_empty(&pair.left));
        pair_destroy(&pair);
    }
}

TEST(what_is_in_use_does_not_make_way)
{
    scene *const scenes[] = {scene_confetti, scene_photo};
    for (size_t i = 0; i < ARRAY_LENGTH(scenes); i++) {
        struct pair pair;
        pair_init(&pair, 512, 192);
        size_t first = show(&pair, scenes[i], 1);
        for (uint32_t seed = 2; seed < (i ? 12 : 24); seed++) {
            show(&pair, scenes[i], seed);
            assert_in_range(show(&pair, scenes[i], 1), 1, first / 5);
        }
        pair_destroy(&pair);
    }
}

TEST(an_animation_pushes_no_page_out)
{
    struct pair pair;
    pair_init(&pair, 512, 320);
    size_t first = show(&pair, scene_text, 1);
    box_t box = box_at(0, 0, 128, 128);
    for (uint32_t seed = 0; seed < 110; seed++) {
        scene_draw(pair.frame->pixels, 512, box, scene_confetti, seed, 0, 0);
        pair.now_us += 100 * MILLISECOND_US;
        send(&pair, box);
        assert_true(region_is_empty(&pair.left));
    }
    assert_in_range(show(&pair, scene_text, 1), 1, first / 5);
    pair_destroy(&pair);
}

TEST(too_much_that_is_new_is_left_to_tight_for_a_while)
{
    struct pair pair;
    pair_init(&pair, 1280, 600);
    show(&pair, scene_confetti, 1);
    assert_int_equal(pair.decoder.totals.abandoned_texts, 1);
    assert_true(region_has_point(&pair.left, 0, 599) && !region_has_point(&pair.left, 0, 0));
    assert_int_equal(send(&pair, box_at(0, 500, 100, 100)), 0);
    show(&pair, scene_text, 1);
    assert_true(region_is_empty(&pair.left));
    pair_destroy(&pair);
}

static const struct text_place *start(struct text_pool *pool, uint64_t *held)
{
    const struct text_place *place = text_pool_advance(pool, 0, kernels_best(), 0);
    if (place)
        text_pool_move(pool, held, place->version);
    return place;
}

TEST(latecomers_gather_in_the_last_place_and_the_last_to_leave_frees_it)
{
    struct text_pool pool = {0};
    uint64_t held[TEXT_POOL_SIZE + 2] = {0};
    uint64_t *late = held + TEXT_POOL_SIZE;
    for (int i = 0; i < TEXT_POOL_SIZE; i++)
        assert_ptr_equal(start(&pool, &held[i]), &pool.places[i]);
    assert_null(start(&pool, late));
    text_pool_on_done(&pool, late[-1]);
    const struct text_place *last = start(&pool, late);
    assert_true(text_pool_has(&pool, held[0]) && !text_pool_has(&pool, late[-1]));

    text_pool_move(&pool, late + 1, *late);
    text_pool_move(&pool, late, 0);
    assert_non_null(last->text);
    text_pool_move(&pool, late + 1, 0);
    assert_null(last->text);
    text_pool_clear(&pool);
    assert_false(text_pool_has(&pool, held[0]));
}

RUN_TESTS(cmocka_unit_test(any_box_of_any_scene_arrives_exact),
          cmocka_unit_test(the_widest_and_the_tallest_frames_arrive_exact),
          cmocka_unit_test(what_has_been_seen_comes_back_for_almost_nothing),
          cmocka_unit_test(a_photograph_is_left_to_jpeg_until_it_is_known),
          cmocka_unit_test(what_has_made_way_is_sent_again),
          cmocka_unit_test(what_is_in_use_does_not_make_way),
          cmocka_unit_test(an_animation_pushes_no_page_out),
          cmocka_unit_test(too_much_that_is_new_is_left_to_tight_for_a_while),
          cmocka_unit_test(latecomers_gather_in_the_last_place_and_the_last_to_leave_frees_it))
