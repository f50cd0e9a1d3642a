/* Finding video, and the CPU budget, driven by a simulated clock. */
#include "unit.h"

#include "pipeline/pace.h"
#include "scene.h"
#include "screen/video_detector.h"
#include "util/clock.h"

#define FRAME_US UINT64_C(33333)

struct cinema {
    struct frame *frame;
    struct video_detector detector;
    uint64_t now_us;
};

static const box_t screen = {0, 0, 800, 600};
static const box_t player = {101, 50, 501, 350};

static struct cinema open_cinema(void)
{
    return (struct cinema){.frame = frame_new(screen.x2, screen.y2), .now_us = 10 * SECOND_US};
}

static void play(struct cinema *self, box_t box, scene *source, int frames, uint64_t interval_us)
{
    scene_draw(self->frame->pixels, screen.x2, box, source, 7, 0, 0);
    struct delta change = {.dirty = region_of_box(box)};
    region_add_box(&change.dirty, box_at(600, 560, 60, 16)); /* a clock that runs beside it */
    for (int i = 0; i < frames; i++)
        video_detector_on_change(&self->detector, kernels_best(), self->frame, &change,
                                 self->now_us += interval_us);
    delta_destroy(&change);
}

/* As a decoder leaves it: flat patches, and small steps between them. */
static uint32_t scene_smooth(uint32_t seed, int x, int y)
{
    return (seed + (uint32_t)(x / 5 + y / 3)) % 250 * 0x010101;
}

TEST(the_box_is_the_video_alone_even_if_it_begins_with_a_new_page)
{
    struct cinema cinema = open_cinema();
    play(&cinema, screen, scene_photo, 3, FRAME_US); /* a page is painted in steps */
    play(&cinema, player, scene_smooth, 10, FRAME_US);
    assert_true(video_detector_is_playing(&cinema.detector, cinema.now_us));
    assert_memory_equal(&cinema.detector.box, &player, sizeof player);

    assert_false(video_detector_is_playing(&cinema.detector, cinema.now_us += SECOND_US));
    play(&cinema, player, scene_smooth, 1, FRAME_US);
    assert_true(video_detector_is_playing(&cinema.detector, cinema.now_us));

    play(&cinema, screen, scene_smooth, 20, FRAME_US);
    assert_memory_equal(&cinema.detector.box, &screen, sizeof screen);
    frame_unref(cinema.frame);
}

TEST(text_and_slides_and_scrolls_are_not_video)
{
    struct cinema cinema = open_cinema();
    play(&cinema, player, scene_text, 60, FRAME_US);
    assert_false(video_detector_is_playing(&cinema.detector, cinema.now_us));
    play(&cinema, player, scene_photo, 20, SECOND_US / 4);
    assert_false(video_detector_is_playing(&cinema.detector, cinema.now_us));

    play(&cinema, player, scene_photo, 10, FRAME_US);
    struct delta scroll = {{{region_of_box(screen), 0, -9}}, 1, region_of_box(player)};
    assert_true(video_detector_is_playing(&cinema.detector, cinema.now_us));
    video_detector_on_change(&cinema.detector, kernels_best(), cinema.frame, &scroll,
                             cinema.now_us);
    assert_false(video_detector_is_playing(&cinema.detector, cinema.now_us));
    delta_destroy(&scroll);
    frame_unref(cinema.frame);
}

TEST(video_is_found_though_a_slow_link_holds_the_captures_back)
{
    struct cinema cinema = open_cinema();
    for (int i = 0; i < 6; i++) {
        video_detector_on_delay(&cinema.detector, SECOND_US / 2 - FRAME_US);
        play(&cinema, player, scene_photo, 1, SECOND_US / 2);
    }
    assert_true(video_detector_is_playing(&cinema.detector, cinema.now_us));
    frame_unref(cinema.frame);
}

struct spacing {
    unsigned frames;
    uint64_t longest_us;
};

/* Ten seconds of damage that never stops. */
static struct spacing run_pace(struct pace_limits limits, uint64_t frame_cost_us,
                               unsigned other_percent)
{
    struct pace pace;
    pace_init(&pace, limits);
    struct spacing spacing = {0};
    uint64_t cpu_us = 0;
    uint64_t last_us = SECOND_US;
    for (uint64_t now_us = last_us; now_us < 11 * SECOND_US;
         now_us += 100, cpu_us += other_percent) {
        if (pace_take(&pace, cpu_us, now_us) > 0)
            continue;
        cpu_us += frame_cost_us;
        spacing = (struct spacing){spacing.frames + 1, MAX(spacing.longest_us, now_us - last_us)};
        last_us = now_us;
    }
    return spacing;
}

TEST(the_limits_space_frames_evenly)
{
    struct spacing by_rate = run_pace((struct pace_limits){.max_fps = 10}, 5000, 0);
    assert_in_range(by_rate.frames, 100, 103);
    assert_in_range(by_rate.longest_us, 0, 101 * MILLISECOND_US);

    struct spacing by_cpu = run_pace((struct pace_limits){.max_cpu_percent = 10}, 5000, 0);
    assert_in_range(by_cpu.frames, 198, 203);
    assert_in_range(by_cpu.longest_us, 0, 51 * MILLISECOND_US);
}

TEST(other_work_beyond_the_budget_still_leaves_a_frame_a_second)
{
    assert_in_range(run_pace((struct pace_limits){.max_cpu_percent = 10}, 5000, 50).frames, 10, 20);
}

TEST(an_echo_does_not_wait_for_the_budget)
{
    struct pace pace;
    pace_init(&pace, (struct pace_limits){1, 1});
    assert_true(pace_take(&pace, SECOND_US, 5 * SECOND_US) > 0);
    pace_on_input(&pace, 5 * SECOND_US);
    assert_int_equal(pace_take(&pace, SECOND_US, 5 * SECOND_US), 0);
}

RUN_TESTS(cmocka_unit_test(the_box_is_the_video_alone_even_if_it_begins_with_a_new_page),
          cmocka_unit_test(text_and_slides_and_scrolls_are_not_video),
          cmocka_unit_test(video_is_found_though_a_slow_link_holds_the_captures_back),
          cmocka_unit_test(the_limits_space_frames_evenly),
          cmocka_unit_test(other_work_beyond_the_budget_still_leaves_a_frame_a_second),
          cmocka_unit_test(an_echo_does_not_wait_for_the_budget))
