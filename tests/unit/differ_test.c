#include "unit.h"

#include "scene.h"
#include "screen/differ.h"

enum {
    WIDTH = 1279,
    HEIGHT = 801
};

typedef void painter(struct frame *frame, int step);

static void draw(struct frame *frame, box_t box, scene *source, uint32_t seed, int from_x,
                 int from_y)
{
    scene_draw(frame->pixels, frame->width, box, source, seed, from_x, from_y);
}

static void apply(struct frame *picture, struct delta *delta, const struct frame *newest)
{
    struct copy copies[DELTA_MAX_COPIES];
    int count = delta_order_copies(delta, copies);
    struct frame *source = frame_new(WIDTH, HEIGHT);
    for (const struct copy *copy = copies; copy < copies + count; copy++) {
        memcpy(source->pixels, picture->pixels, sizeof(uint32_t) * WIDTH * HEIGHT);
        for (int y = 0; y < box_height(copy->to); y++)
            memcpy(frame_at(picture, copy->to.x1, copy->to.y1 + y),
                   frame_at(source, copy->from_x, copy->from_y + y),
                   sizeof(uint32_t) * (size_t)box_width(copy->to));
    }
    frame_unref(source);
    frame_copy_region(picture, newest, &delta->dirty);
}

/* The sum of the deltas from step 0 to `steps`, with all of the screen damaged. Checks that it is
 * right. */
static struct delta delta_over(painter *paint, int steps)
{
    struct frame *first = frame_new(WIDTH, HEIGHT);
    paint(first, 0);
    struct frame *before = frame_ref(first);
    region_t damage = region_of_box(frame_box(first));
    struct differ differ;
    differ_init(&differ, kernels_best());
    struct delta total;
    delta_init(&total);

    for (int step = 1; step <= steps; step++) {
        struct frame *after = frame_new(WIDTH, HEIGHT);
        paint(after, step);
        struct delta change;
        delta_init(&change);
        differ_compare(&differ, before, after, &damage, &change);
        delta_append(&total, &change);
        delta_destroy(&change);
        frame_unref(before);
        before = after;
    }
    apply(first, &total, before);
    assert_int_equal(memcmp(first->pixels, before->pixels, sizeof(uint32_t) * WIDTH * HEIGHT), 0);

    differ_destroy(&differ);
    region_destroy(&damage);
    frame_unref(before);
    frame_unref(first);
    return total;
}

static void expect_move(painter *paint, int steps, int dx, int dy, size_t max_painted)
{
    struct delta delta = delta_over(paint, steps);
    assert_true(delta.move_count >= 1);
    assert_int_equal(delta.moves[0].dx, dx);
    assert_int_equal(delta.moves[0].dy, dy);
    assert_in_range(region_area(&delta.dirty), 1, max_painted);
    delta_destroy(&delta);
}

static void same_again(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_article, 1, 0, 0);
    (void)step;
}

TEST(a_repaint_with_the_same_pixels_is_no_change)
{
    struct delta delta = delta_over(same_again, 1);
    assert_true(delta_is_empty(&delta));
    delta_destroy(&delta);
}

static void caret(struct frame *frame, int step)
{
    same_again(frame, 0);
    if (step)
        draw(frame, box_at(1277, 787, 2, 14), scene_flat, 0x123456, 0, 0);
}

TEST(a_small_change_is_found_to_the_pixel)
{
    struct delta delta = delta_over(caret, 1);
    region_t expected = region_of_box(box_at(1277, 787, 2, 14));
    assert_int_equal(delta.move_count, 0);
    assert_true(region_equal(&delta.dirty, &expected));
    region_destroy(&expected);
    delta_destroy(&delta);
}

/* A tool bar and a side bar that stay, and a scroll bar whose thumb goes the other way. */
static void browser(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_text, 2, 0, 0);
    draw(frame, (box_t){203, 87, WIDTH - 15, HEIGHT}, scene_article, 3, 0, 11 * step);
    draw(frame, (box_t){WIDTH - 15, 87, WIDTH, HEIGHT}, scene_flat, 0xf1f1f1, 0, 0);
    draw(frame, box_at(WIDTH - 13, 100 + 2 * step, 11, 90), scene_flat, 0xc1c1c1, 0, 0);
}

TEST(a_scroll_between_still_bars_paints_only_its_new_rows)
{
    expect_move(browser, 1, 0, -11, 1061 * 11 + 1500);
}

TEST(a_scroll_is_still_one_move_across_skipped_frames)
{
    expect_move(browser, 20, 0, -220, 1061 * 220 + 5000);
}

static void floating_button(struct frame *frame, int step)
{
    browser(frame, 20 - step);
    draw(frame, box_at(700, 400, 60, 60), scene_noise, 4, 0, 0);
}

TEST(a_button_floating_over_a_scroll_does_not_split_it)
{
    expect_move(floating_button, 1, 0, 11, 1061 * 11 + 2 * 60 * 71);
}

static void small_pane_sideways(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_text, 5, 0, 0);
    draw(frame, box_at(333, 251, 410, 130), scene_text, 6, 37 * step, 0);
}

TEST(a_sideways_scroll_in_a_small_pane_is_a_move)
{
    expect_move(small_pane_sideways, 1, -37, 0, 37 * 130 + 500);
}

static void terminal(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_photo, 7, 0, 0);
    draw(frame, box_at(30, 20, 200, 400), scene_bitmap, 7, 0, 16 * step);
}

TEST(a_terminal_that_scrolls_by_whole_lines_is_a_move)
{
    expect_move(terminal, 3, 0, -48, 200 * 48 + 2000);
}

static void dragged_window(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_photo, 8, 0, 0);
    draw(frame, box_at(100 + 53 * step, 300 - 29 * step, 500, 400), scene_text, 9, 0, 0);
}

TEST(a_dragged_window_paints_only_what_it_uncovers)
{
    expect_move(dragged_window, 1, 53, -29, 53 * 400 + 29 * 500 + 3000);
}

static void two_panes(struct frame *frame, int step)
{
    draw(frame, (box_t){0, 0, 700, HEIGHT}, scene_text, 10, 0, 100 + 40 * step);
    draw(frame, (box_t){700, 0, WIDTH, HEIGHT}, scene_text, 11, 0, 100 - 25 * step);
}

TEST(two_panes_scroll_apart)
{
    expect_move(two_panes, 2, 0, -80, 700 * 80 + 579 * 50 + 2000);
}

static void new_page(struct frame *frame, int step)
{
    draw(frame, frame_box(frame), scene_text, 20 + (uint32_t)step, 0, 0);
}

TEST(a_new_page_is_no_move)
{
    struct delta delta = delta_over(new_page, 1);
    assert_int_equal(delta.move_count, 0);
    delta_destroy(&delta);
}

RUN_TESTS(cmocka_unit_test(a_repaint_with_the_same_pixels_is_no_change),
          cmocka_unit_test(a_small_change_is_found_to_the_pixel),
          cmocka_unit_test(a_scroll_between_still_bars_paints_only_its_new_rows),
          cmocka_unit_test(a_scroll_is_still_one_move_across_skipped_frames),
          cmocka_unit_test(a_button_floating_over_a_scroll_does_not_split_it),
          cmocka_unit_test(a_sideways_scroll_in_a_small_pane_is_a_move),
          cmocka_unit_test(a_terminal_that_scrolls_by_whole_lines_is_a_move),
          cmocka_unit_test(a_dragged_window_paints_only_what_it_uncovers),
          cmocka_unit_test(two_panes_scroll_apart), cmocka_unit_test(a_new_page_is_no_move))
