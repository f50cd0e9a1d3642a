/* From frames to decoded pictures, through everything between but X and the sockets. */
#include "unit.h"

#include "decoder.h"
#include "pipeline/activity.h"
#include "pipeline/feed_send.h"
#include "scene.h"
#include "screen/differ.h"
#include "text_decoder.h"

enum {
    KINDS = 6,
    VIEWERS = 2 * KINDS - 1, /* the later ones offer the text encoding */
    STEPS = 60,
    SEEDS = 12
};

struct test_viewer {
    struct feed feed;
    struct decoder decoder;
    int skip_percent;
};

struct world {
    uint32_t seed;
    uint64_t now_us;
    struct loop loop;
    struct encoder encoder;
    struct differ differ;
    struct activity activity;
    struct frame *frame;
    struct test_viewer viewers[VIEWERS];
};

static void ignore_output(struct feed *feed)
{
    (void)feed;
}

static void on_progress(void *context)
{
    struct world *world = context;
    for (int i = 0; i < VIEWERS; i++)
        feed_advance(&world->viewers[i].feed, world->now_us);
}

static void say(struct world *world, struct test_viewer *viewer, struct rfb_message message)
{
    client_params_on_message(&viewer->feed.params, &message, &viewer->feed.delivery, world->now_us);
}

static void add_viewer(struct world *world, struct test_viewer *viewer, int number, bool has_text)
{
    int kind = number % KINDS;
    feed_init(&viewer->feed, ignore_output);
    viewer->feed.screen = frame_box(world->frame);
    decoder_init(&viewer->decoder, world->frame->width, world->frame->height, NULL);
    text_decoder_attach(&viewer->decoder);
    viewer->skip_percent = (const int[KINDS]){0, 0, 50, 90, 30, 70}[kind];

    struct rfb_format format = {32, 24, false, false, {{255, 0}, {255, 8}, {255, 16}}};
    struct rfb_features features = {
        .encodings = {kind == 5 ? RFB_ENCODING_RAW : RFB_ENCODING_TIGHT},
        .encoding_count = 1,
        .quality = kind < 3 ? 6 : kind - 4,
        .copy_rect = kind != 4,
        .last_rect = kind != 3,
        .desktop_size = true,
        .extended_desktop_size = kind < 3,
        .fence = kind < 3,
        .text = number >= KINDS && has_text,
    };
    say(world, viewer, (struct rfb_message){RFB_SET_PIXEL_FORMAT, .format = format});
    say(world, viewer, (struct rfb_message){RFB_SET_ENCODINGS, .features = features});
}

static void world_init(struct world *world, uint32_t seed)
{
    struct error error;
    *world =
        (struct world){.seed = seed * 1000000, .now_us = 1000000, .frame = frame_new(641, 403)};
    const struct kernels *kernels = seed % 2 ? &kernels_portable : kernels_best();
    assert_true(loop_init(&world->loop, &error));
    assert_true(encoder_init(&world->encoder, &world->loop, kernels, on_progress, world, &error));
    differ_init(&world->differ, kernels);
    activity_init(&world->activity);
    scene_draw(world->frame->pixels, 641, frame_box(world->frame), scene_article, seed, 0, 200);
    for (int i = 0; i < VIEWERS; i++)
        add_viewer(world, &world->viewers[i], i, seed % 4 == 2);
}

static void world_destroy(struct world *world)
{
    for (int i = 0; i < VIEWERS; i++) {
        feed_destroy(&world->viewers[i].feed);
        text_decoder_detach(&world->viewers[i].decoder);
        decoder_destroy(&world->viewers[i].decoder);
    }
    encoder_destroy(&world->encoder);
    activity_destroy(&world->activity);
    differ_destroy(&world->differ);
    frame_unref(world->frame);
    loop_destroy(&world->loop);
}

static box_t random_box(struct world *world, const struct frame *frame)
{
    int x = random_between(&world->seed, -200, frame->width - 1);
    int y = random_between(&world->seed, -200, frame->height - 1);
    int side = random_between(&world->seed, 0, 3) ? 700 : 20;
    return box_intersection(frame_box(frame),
                            box_at(MAX(x, 0), MAX(y, 0), random_between(&world->seed, 1, side),
                                   random_between(&world->seed, 1, side)));
}

static void paint_something(struct world *world, struct frame *frame, box_t box)
{
    scene *const sources[] = {scene_text,    scene_photo,  scene_noise,
                              scene_article, scene_bitmap, scene_flat};
    scene *source = sources[random_between(&world->seed, 0, ARRAY_LENGTH(sources) - 1)];
    scene_draw(frame->pixels, frame->width, box, source, world->seed, 0, 300);
}

/* Shifts the box's content within it, and paints what comes into view. */
static void scroll_something(struct world *world, struct frame *frame, box_t box)
{
    int direction = random_between(&world->seed, 0, 3);
    int dx = direction >= 2 ? random_between(&world->seed, -70, 70) : 0;
    int dy = direction != 2 ? random_between(&world->seed, -70, 70) : 0;
    box_t to = box_intersection(box, box_shifted(box, dx, dy));
    paint_something(world, frame, box);
    for (int y = to.y1; y < to.y2; y++)
        for (int x = to.x1; x < to.x2; x++)
            *frame_at(frame, x, y) = *frame_at(world->frame, x - dx, y - dy);
}

static void show(struct world *world, struct frame *frame)
{
    encoder_forget(&world->encoder);
    frame_unref(world->frame);
    world->frame = frame;
}

static void change_picture(struct world *world)
{
    struct frame *frame = frame_new(world->frame->width, world->frame->height);
    region_t damage = region_of_box(frame_box(frame));
    frame_copy_region(frame, world->frame, &damage);
    if (random_between(&world->seed, 0, 1))
        region_clear(&damage);
    for (int changes = random_between(&world->seed, 1, 3); changes > 0; changes--) {
        box_t box = random_box(world, frame);
        (random_between(&world->seed, 0, 3) ? scroll_something : paint_something)(world, frame,
                                                                                  box);
        region_add_box(&damage, box);
    }

    struct delta change;
    delta_init(&change);
    differ_compare(&world->differ, world->frame, frame, &damage, &change);
    activity_add(&world->activity, &change, world->now_us);
    for (int i = 0; i < VIEWERS; i++)
        feed_on_change(&world->viewers[i].feed, &change);
    delta_destroy(&change);
    region_destroy(&damage);
    show(world, frame);
}

static void resize_picture(struct world *world)
{
    show(world,
         frame_new(random_between(&world->seed, 300, 800), random_between(&world->seed, 200, 500)));
    paint_something(world, world->frame, frame_box(world->frame));
    for (int i = 0; i < VIEWERS; i++)
        feed_on_new_picture(&world->viewers[i].feed);
}

static void read_everything(struct world *world, struct test_viewer *viewer)
{
    struct delivery *delivery = &viewer->feed.delivery;
    while (delivery_is_encoding(delivery))
        loop_dispatch(&world->loop, -1);
    struct buffer bytes = {0};
    while (!outbox_is_empty(&delivery->outbox))
        bytes.length += outbox_take(&delivery->outbox, buffer_reserve(&bytes, 5000), 5000);
    decoder_read_all(&viewer->decoder, &bytes);
    while (delivery->congestion.count > 0)
        say(world, viewer, (struct rfb_message){.type = RFB_CLIENT_FENCE});
}

/* It reads what it was sent the last time, so that pictures change while updates are under way. */
static bool take_turn(struct world *world, struct test_viewer *viewer, box_t area, bool incremental)
{
    read_everything(world, viewer);
    say(world, viewer, (struct rfb_message){RFB_UPDATE_REQUEST, .request = {incremental, area}});
    struct picture picture = {.frame = world->frame,
                              .cursor = &(struct cursor){0},
                              .moving = activity_moving(&world->activity, world->now_us),
                              NULL};
    assert_true(feed_is_ready(&viewer->feed, world->now_us));
    return feed_send(&viewer->feed, &picture, &world->encoder, world->now_us);
}

static void check_picture(const struct world *world, const struct test_viewer *viewer,
                          uint32_t seed)
{
    const struct frame *frame = world->frame;
    if (viewer->decoder.width != frame->width || viewer->decoder.height != frame->height ||
        memcmp(viewer->decoder.pixels, frame->pixels,
               box_area(frame_box(frame)) * sizeof(uint32_t)) != 0)
        fail_msg("seed %u: viewer %td has the wrong picture", seed, viewer - world->viewers);
}

static void run_seed(uint32_t seed, struct decoder_totals *totals)
{
    struct world world;
    world_init(&world, seed);
    for (int step = 0; step < STEPS; step++) {
        world.now_us += random_between(&world.seed, 0, 9) ? 16000 : 150000;
        (random_between(&world.seed, 0, 49) ? change_picture : resize_picture)(&world);
        for (struct test_viewer *viewer = world.viewers; viewer < world.viewers + VIEWERS;
             viewer++) {
            bool is_odd = viewer->skip_percent > 0 && random_between(&world.seed, 0, 9) == 0;
            box_t area = is_odd ? random_box(&world, world.frame) : viewer->feed.screen;
            if (random_between(&world.seed, 0, 99) >= viewer->skip_percent)
                take_turn(&world, viewer, area, !is_odd || step % 2);
        }
    }

    world.now_us += (uint64_t)2 * ACTIVITY_PERIOD_US;
    for (struct test_viewer *viewer = world.viewers; viewer < world.viewers + VIEWERS; viewer++) {
        for (int turns = 0; take_turn(&world, viewer, frame_box(world.frame), true); turns++)
            assert_true(turns < 100);
        check_picture(&world, viewer, seed);
    }
    totals->copied_area += world.viewers[2].decoder.totals.copied_area;
    totals->jpeg_area += world.viewers[2].decoder.totals.jpeg_area;
    totals->texts += world.viewers[KINDS + 2].decoder.totals.texts;
    world_destroy(&world);
}

/* SEED=N runs that one alone. */
TEST(every_viewer_ends_on_the_exact_picture)
{
    const char *only = getenv("SEED");
    uint32_t first = only ? (uint32_t)strtoul(only, NULL, 10) : 1;
    struct decoder_totals totals = {0};
    for (uint32_t seed = first; seed < first + (only ? 1 : SEEDS); seed++)
        run_seed(seed, &totals);
    assert_true(totals.copied_area > 0 && totals.jpeg_area > 0 && totals.texts > 0);
}

TEST(viewers_in_the_same_position_share_the_same_bytes)
{
    struct world world;
    world_init(&world, 2);
    for (int step = 0; step < 3; step++) {
        for (struct test_viewer *first = world.viewers; first <= world.viewers + KINDS;
             first += KINDS) {
            for (int i = 0; i < 3; i++)
                take_turn(&world, first + i, frame_box(world.frame), true);
            const struct update *update = first->feed.delivery.pending.pixels;
            assert_non_null(update);
            assert_int_equal(update->spec.to_version != 0, first != world.viewers);
            assert_ptr_equal(first[1].feed.delivery.pending.pixels, update);
            assert_ptr_equal(first[2].feed.delivery.pending.pixels, update);
        }
        show(&world, frame_new(641, 403));
        scene_draw(world.frame->pixels, 641, frame_box(world.frame), scene_text, 9, step, 0);
        for (int i = 0; i < VIEWERS; i++)
            feed_on_new_picture(&world.viewers[i].feed);
    }
    assert_int_equal(world.viewers[KINDS].decoder.totals.text_starts, 1);
    world_destroy(&world);
}

TEST(a_viewer_that_does_not_read_is_given_one_update_and_owed_a_bounded_delta)
{
    struct world world;
    world_init(&world, 4);
    struct feed *feed = &world.viewers[3].feed;
    take_turn(&world, &world.viewers[3], frame_box(world.frame), true);
    for (int step = 0; step < 200; step++) {
        change_picture(&world);
        say(&world, &world.viewers[3],
            (struct rfb_message){RFB_UPDATE_REQUEST, .request = {false, feed->screen}});
        assert_false(feed_is_ready(feed, world.now_us));
        int boxes;
        region_boxes(&feed->owed.dirty, &boxes);
        assert_in_range(boxes, 0, 256);
    }
    world_destroy(&world);
}

TEST(asking_for_the_screen_in_crumbs_leaves_a_bounded_region)
{
    struct world world;
    world_init(&world, 6);
    for (int i = 0; i < 2000; i++)
        take_turn(&world, &world.viewers[3], box_at(i * 7 % 641, i * 13 % 403, 1, 1), true);
    int boxes;
    region_boxes(&world.viewers[3].feed.owed.dirty, &boxes);
    assert_in_range(boxes, 1, 256);
    world_destroy(&world);
}

RUN_TESTS(
    cmocka_unit_test(asking_for_the_screen_in_crumbs_leaves_a_bounded_region),
    cmocka_unit_test(every_viewer_ends_on_the_exact_picture),
    cmocka_unit_test(viewers_in_the_same_position_share_the_same_bytes),
    cmocka_unit_test(a_viewer_that_does_not_read_is_given_one_update_and_owed_a_bounded_delta))
