/* The congestion window and the throttle, driven by a simulated clock. */
#include "unit.h"

#include "rfb/congestion.h"
#include "rfb/tiering.h"
#include "util/clock.h"
#include "util/throttle.h"

#define FRAME_US UINT64_C(16667)
#define START_US SECOND_US

struct link {
    uint64_t bytes_per_second;
    uint64_t rtt_us;
    struct tiering *tiering; /* if not NULL, each tier halves the frames */
};

struct outcome {
    unsigned frames;
    uint64_t worst_queue_us;
};

/* Offers 60 frames a second for ten seconds, and reports on the last five. */
static struct outcome simulate(struct congestion *congestion, struct link link, size_t frame_size,
                               uint64_t start_us)
{
    uint64_t answers[CONGESTION_MAX_PINGS];
    unsigned sent = 0;
    unsigned answered = 0;
    uint64_t link_free_us = 0;
    uint64_t next_frame_us = start_us;
    uint64_t end_us = start_us + 10 * SECOND_US;
    struct outcome outcome = {0};

    for (uint64_t now_us = start_us; now_us < end_us || answered < sent; now_us += 100) {
        for (; answered < sent && answers[answered % CONGESTION_MAX_PINGS] <= now_us; answered++)
            congestion_on_fence(congestion, now_us);
        if (now_us >= end_us || now_us < next_frame_us || !congestion_has_room(congestion, now_us))
            continue;
        next_frame_us += ((now_us - next_frame_us) / FRAME_US + 1) * FRAME_US;
        link_free_us = MAX(link_free_us, now_us);
        if (now_us >= start_us + 5 * SECOND_US) {
            outcome.frames++;
            outcome.worst_queue_us = MAX(outcome.worst_queue_us, link_free_us - now_us);
        }
        if (link.tiering)
            tiering_update(link.tiering, congestion->busy_us, false, now_us);
        size_t size = frame_size >> (link.tiering ? link.tiering->tier : 0);
        link_free_us += size * SECOND_US / link.bytes_per_second;
        if (congestion_on_sent(congestion, size, now_us))
            answers[sent++ % CONGESTION_MAX_PINGS] = link_free_us + link.rtt_us;
    }
    return outcome;
}

static struct outcome simulate_fresh(struct link link, size_t frame_size)
{
    struct congestion congestion;
    congestion_init(&congestion);
    congestion_on_ping(&congestion, START_US);
    congestion_on_fence(&congestion, START_US + link.rtt_us);
    return simulate(&congestion, link, frame_size, 2 * START_US);
}

TEST(a_long_fast_link_gets_every_frame)
{
    struct outcome outcome =
        simulate_fresh((struct link){50000000, 200 * MILLISECOND_US, NULL}, 200000);
    assert_in_range(outcome.frames, 298, 301);
}

TEST(a_slow_link_is_kept_busy_with_a_short_queue)
{
    /* 5 Mbit/s takes 31 of these frames a second. */
    struct outcome outcome =
        simulate_fresh((struct link){625000, 60 * MILLISECOND_US, NULL}, 20000);
    assert_in_range(outcome.frames, 140, 158);
    assert_in_range(outcome.worst_queue_us, 0, 70 * MILLISECOND_US);
}

TEST(the_window_follows_a_link_that_slows_down)
{
    struct congestion congestion;
    congestion_init(&congestion);
    simulate(&congestion, (struct link){100000000, 20 * MILLISECOND_US, NULL}, 500000, START_US);
    struct outcome outcome = simulate(&congestion, (struct link){250000, 20 * MILLISECOND_US, NULL},
                                      8000, 20 * START_US);
    assert_in_range(outcome.frames, 140, 158);
    assert_in_range(outcome.worst_queue_us, 0, 90 * MILLISECOND_US);
}

TEST(quality_goes_before_frame_rate_and_comes_back)
{
    struct congestion congestion;
    struct tiering tiering = {0};
    congestion_init(&congestion);
    congestion_on_ping(&congestion, START_US);
    congestion_on_fence(&congestion, START_US + 60 * MILLISECOND_US);
    struct outcome outcome = simulate(
        &congestion, (struct link){625000, 60 * MILLISECOND_US, &tiering}, 30000, 2 * START_US);
    assert_in_range(outcome.frames, 295, 301);
    assert_int_equal(tiering.tier, 2);

    simulate(&congestion, (struct link){50000000, 60 * MILLISECOND_US, &tiering}, 30000,
             20 * START_US);
    assert_int_equal(tiering.tier, 0);
}

TEST(frames_larger_than_the_window_lower_the_tier_too)
{
    struct tiering tiering = {0};
    simulate_fresh((struct link){625000, 60 * MILLISECOND_US, &tiering}, 120000);
    assert_int_equal(tiering.tier, TIER_COUNT - 1);
}

TEST(acknowledgements_stand_in_for_fences)
{
    struct congestion congestion;
    congestion_init(&congestion);
    for (int i = 0; i < 2; i++)
        congestion_on_sent(&congestion, 40000, START_US);
    congestion_on_acknowledged(&congestion, 40001, START_US + 1000);
    assert_false(congestion_has_room(&congestion, START_US + 1000));
    congestion_on_acknowledged(&congestion, 40000, START_US + 2000);
    assert_int_equal(congestion.in_flight, 40000);
}

TEST(a_viewer_that_stops_answering_soon_gets_nothing)
{
    struct congestion congestion;
    congestion_init(&congestion);
    unsigned frames = 0;
    for (uint64_t now_us = START_US; now_us < 10 * START_US; now_us += FRAME_US)
        if (congestion_has_room(&congestion, now_us) && ++frames)
            congestion_on_sent(&congestion, 100, now_us);
    assert_in_range(frames, 2, 8);
}

TEST(updates_beyond_the_last_ping_go_without_one)
{
    struct congestion congestion;
    congestion_init(&congestion);
    for (int i = 0; i <= CONGESTION_MAX_PINGS; i++)
        assert_int_equal(congestion_on_sent(&congestion, 5000, START_US), i < CONGESTION_MAX_PINGS);
}

TEST(an_answer_to_no_fence_changes_nothing)
{
    struct congestion congestion;
    congestion_init(&congestion);
    size_t spare = congestion_spare_bytes(&congestion);
    congestion_on_fence(&congestion, START_US);
    assert_int_equal(congestion_spare_bytes(&congestion), spare);
    assert_int_equal(congestion.count, 0);
}

TEST(a_throttle_allows_its_burst_and_then_its_rate)
{
    struct throttle throttle = {.interval_us = 10 * MILLISECOND_US, .burst = 3};
    unsigned allowed = 0;
    uint64_t now_us = START_US;
    for (; now_us < START_US + SECOND_US; now_us += 100)
        allowed += throttle_try(&throttle, now_us);
    assert_int_equal(allowed, 102);

    throttle_use(&throttle, now_us);
    assert_int_equal(throttle_wait_us(&throttle, now_us), 10 * MILLISECOND_US);
    throttle_grant(&throttle, 2, now_us);
    for (int i = 0; i < 3; i++)
        assert_int_equal(throttle_try(&throttle, now_us), i < 2);
}

TEST(a_link_that_seems_not_quite_full_gets_a_lower_tier_if_frames_are_skipped)
{
    for (unsigned skips = 0; skips <= 1; skips++) {
        struct tiering tiering = {.period_start_us = START_US};
        for (int frame = 0; frame < 30; frame++)
            tiering_on_frame(&tiering, skips && frame % 2);
        tiering_update(&tiering, 400 * MILLISECOND_US, false, START_US + 500 * MILLISECOND_US);
        assert_int_equal(tiering.tier, skips);
    }
}

TEST(in_a_crowd_fences_are_rarer_but_still_come_before_the_window_is_full)
{
    struct congestion congestion;
    congestion_init(&congestion);
    congestion.ping_gap_us = 250 * MILLISECOND_US;
    assert_true(congestion_on_sent(&congestion, 5000, START_US));
    assert_false(congestion_on_sent(&congestion, 5000, START_US + 100 * MILLISECOND_US));
    assert_true(
        congestion_on_sent(&congestion, congestion.window / 2, START_US + 200 * MILLISECOND_US));
    assert_true(congestion_on_sent(&congestion, 100, START_US + 450 * MILLISECOND_US));
}

RUN_TESTS(
    cmocka_unit_test(a_link_that_seems_not_quite_full_gets_a_lower_tier_if_frames_are_skipped),
    cmocka_unit_test(in_a_crowd_fences_are_rarer_but_still_come_before_the_window_is_full),
    cmocka_unit_test(updates_beyond_the_last_ping_go_without_one),
    cmocka_unit_test(quality_goes_before_frame_rate_and_comes_back),
    cmocka_unit_test(frames_larger_than_the_window_lower_the_tier_too),
    cmocka_unit_test(acknowledgements_stand_in_for_fences),
    cmocka_unit_test(a_long_fast_link_gets_every_frame),
    cmocka_unit_test(a_slow_link_is_kept_busy_with_a_short_queue),
    cmocka_unit_test(the_window_follows_a_link_that_slows_down),
    cmocka_unit_test(a_viewer_that_stops_answering_soon_gets_nothing),
    cmocka_unit_test(an_answer_to_no_fence_changes_nothing),
    cmocka_unit_test(a_throttle_allows_its_burst_and_then_its_rate))
