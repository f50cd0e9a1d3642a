/* Who drives: a test for each row of the table in docs/takeover.md, and random histories. */
#include "access/control.h"
#include "unit.h"

enum {
    ADA = 1,
    BOB = 2
};

#define NOW (1000 * SECOND_US)
#define TIMEOUT_US (60 * SECOND_US)

#define assert_state(control, its_turn, its_driver, its_request)                                   \
    do {                                                                                           \
        assert_int_equal((control).turn, its_turn);                                                \
        assert_int_equal((control).driver, its_driver);                                            \
        assert_int_equal((control).request, its_request);                                          \
    } while (0)

static struct control casual(void)
{
    struct control control = {0};
    control_on_input(&control, ADA, true, NOW);
    return control;
}

static struct control pending(bool is_private)
{
    struct control control = {0};
    assert_true(
        control_request(&control, (struct request_terms){is_private, false, TIMEOUT_US}, NOW));
    return control;
}

static struct control active(void)
{
    struct control control = pending(true);
    control_take_over(&control, ADA, PRIVACY_UNSAID, NOW);
    return control;
}

TEST(a_press_begins_a_casual_turn_and_hovering_does_not)
{
    struct control control = {0};
    assert_false(control_on_input(&control, ADA, false, NOW));
    assert_state(control, TURN_AGENT, 0, REQUEST_NONE);
    assert_true(control_on_input(&control, ADA, true, NOW));
    assert_state(control, TURN_CASUAL, ADA, REQUEST_NONE);
    assert_false(control.is_private);
    assert_false(control_on_input(&control, BOB, true, NOW));
    assert_true(control_on_input(&control, ADA, false, NOW));
}

TEST(take_over_begins_a_held_turn_that_is_private_unless_said)
{
    struct control control = {0};
    control_take_over(&control, ADA, PRIVACY_OFF, NOW);
    assert_state(control, TURN_HELD, ADA, REQUEST_NONE);
    assert_false(control.is_private);

    control = casual();
    control_take_over(&control, BOB, PRIVACY_UNSAID, NOW);
    control_take_over(&control, ADA, PRIVACY_OFF, NOW);
    assert_state(control, TURN_HELD, BOB, REQUEST_NONE);
    assert_true(control.is_private);
}

TEST(a_request_leaves_the_agent_driving)
{
    struct control control = pending(true);
    assert_false(control_on_input(&control, ADA, false, NOW));
    assert_state(control, TURN_AGENT, 0, REQUEST_PENDING);
    assert_false(control.is_private);
}

TEST(a_request_during_a_turn_is_active_at_once_and_lifts_no_curtain)
{
    struct control control = casual();
    assert_true(control_request(&control, (struct request_terms){true, false, TIMEOUT_US}, NOW));
    assert_state(control, TURN_HELD, ADA, REQUEST_ACTIVE);
    assert_true(control.is_private);

    control = (struct control){0};
    control_take_over(&control, BOB, PRIVACY_ON, NOW);
    assert_true(control_request(&control, (struct request_terms){false, false, TIMEOUT_US}, NOW));
    assert_state(control, TURN_HELD, BOB, REQUEST_ACTIVE);
    assert_true(control.is_private);
}

TEST(a_pending_request_is_taken_by_the_button_or_by_a_press)
{
    assert_state(active(), TURN_HELD, ADA, REQUEST_ACTIVE);
    assert_true(active().is_private);
    struct control control = pending(false);
    assert_true(control_on_input(&control, BOB, true, NOW));
    assert_state(control, TURN_HELD, BOB, REQUEST_ACTIVE);
    assert_false(control.is_private);
}

TEST(a_pending_request_is_declined_or_times_out)
{
    struct control control = pending(true);
    control_decline(&control, BOB);
    assert_state(control, TURN_AGENT, 0, REQUEST_DECLINED);

    control = pending(true);
    control_on_time(&control, NOW + TIMEOUT_US - 1);
    assert_state(control, TURN_AGENT, 0, REQUEST_PENDING);
    control_on_time(&control, NOW + TIMEOUT_US);
    assert_state(control, TURN_AGENT, 0, REQUEST_TIMED_OUT);
}

TEST(a_second_request_is_refused)
{
    struct control controls[] = {pending(true), active()};
    for (size_t i = 0; i < ARRAY_LENGTH(controls); i++)
        assert_false(
            control_request(&controls[i], (struct request_terms){true, false, TIMEOUT_US}, NOW));
}

TEST(a_casual_turn_ends_with_silence_with_leaving_or_with_done)
{
    struct control controls[] = {casual(), casual(), casual()};
    control_on_input(&controls[0], BOB, true, NOW + 29 * SECOND_US);
    control_on_time(&controls[0], NOW + 30 * SECOND_US - 1);
    control_on_leave(&controls[0], BOB);
    control_done(&controls[0], BOB);
    assert_state(controls[0], TURN_CASUAL, ADA, REQUEST_NONE);

    control_on_time(&controls[0], NOW + 30 * SECOND_US);
    control_on_leave(&controls[1], ADA);
    control_done(&controls[2], ADA);
    for (size_t i = 0; i < ARRAY_LENGTH(controls); i++)
        assert_state(controls[i], TURN_AGENT, 0, REQUEST_NONE);
}

TEST(a_held_turn_ends_with_its_drivers_done_or_decline)
{
    struct control control = active();
    control_done(&control, BOB);
    control_decline(&control, BOB);
    assert_state(control, TURN_HELD, ADA, REQUEST_ACTIVE);
    control_done(&control, ADA);
    assert_state(control, TURN_AGENT, 0, REQUEST_DONE);

    control = active();
    control_decline(&control, ADA);
    assert_state(control, TURN_AGENT, 0, REQUEST_DECLINED);
}

TEST(a_held_turn_outlasts_a_dropped_connection)
{
    struct control control = active();
    control_on_leave(&control, ADA);
    assert_false(control_on_input(&control, BOB, true, NOW));
    assert_state(control, TURN_HELD, ADA, REQUEST_ACTIVE);
    assert_true(control.is_private);
}

TEST(a_held_turn_times_out_only_after_ten_minutes_without_input)
{
    struct control control = active();
    uint64_t now_us = NOW;
    for (int i = 0; i < 12; i++) {
        now_us += 600 * SECOND_US - 1;
        control_on_time(&control, now_us);
        assert_true(control_on_input(&control, ADA, false, now_us));
    }
    control_on_time(&control, now_us + 600 * SECOND_US);
    assert_state(control, TURN_AGENT, 0, REQUEST_TIMED_OUT);
}

TEST(cancelling_ends_anything_with_its_cause)
{
    struct control controls[] = {casual(), pending(true), active()};
    for (size_t i = 0; i < ARRAY_LENGTH(controls); i++) {
        control_cancel(&controls[i], "released");
        assert_state(controls[i], TURN_AGENT, 0, i ? REQUEST_CANCELLED : REQUEST_NONE);
        assert_string_equal(controls[i].cause, "released");
        assert_false(controls[i].is_private);
    }
}

static struct control active_keeping_curtain(void)
{
    struct control control = {0};
    assert_true(control_request(&control, (struct request_terms){true, true, TIMEOUT_US}, NOW));
    control_take_over(&control, ADA, PRIVACY_UNSAID, NOW);
    return control;
}

TEST(a_kept_curtain_outlasts_a_timeout_and_everything_but_a_release)
{
    struct control control = active_keeping_curtain();
    uint64_t now_us = NOW + CONTROL_HELD_US;
    control_on_time(&control, now_us);
    assert_string_equal(control.cause, "no_input");

    assert_false(control_on_input(&control, ADA, true, now_us));
    assert_false(control_request(&control, (struct request_terms){.timeout_us = 1}, now_us));
    control_take_over(&control, BOB, PRIVACY_OFF, now_us);
    control_done(&control, ADA);
    control_decline(&control, ADA);
    control_cancel(&control, "stream_ended");
    control_on_time(&control, now_us + 100 * CONTROL_HELD_US);
    assert_state(control, TURN_HELD, CONTROL_NOBODY, REQUEST_TIMED_OUT);
    assert_true(control.is_private);

    control_release(&control, "released");
    assert_state(control, TURN_AGENT, 0, REQUEST_TIMED_OUT);
    assert_false(control.is_private);
}

TEST(done_lifts_a_curtain_that_was_to_be_kept_and_the_next_turn_keeps_none)
{
    struct control control = active_keeping_curtain();
    control_done(&control, ADA);
    assert_state(control, TURN_AGENT, 0, REQUEST_DONE);

    control_take_over(&control, BOB, PRIVACY_ON, NOW);
    control_on_time(&control, NOW + CONTROL_HELD_US);
    assert_state(control, TURN_AGENT, 0, REQUEST_DONE);
}

/* Returns whether it was an event that may take a held turn away from its driver. */
static bool act_at_random(struct control *control, unsigned *seed, uint64_t *now_us)
{
    unsigned person = 1 + (unsigned)rand_r(seed) % 3;
    bool is_driver = person == control->driver;
    int choice = rand_r(seed) % 12;
    if (choice == 0)
        control_take_over(control, person, (enum privacy)(rand_r(seed) % 3), *now_us);
    else if (choice == 1)
        control_request(control, (struct request_terms){rand_r(seed) % 2, false, TIMEOUT_US},
                        *now_us);
    else if (choice == 2)
        control_on_leave(control, person);
    else if (choice == 3)
        control_done(control, person);
    else if (choice == 4)
        control_decline(control, person);
    else if (choice == 5)
        control_cancel(control, "released");
    else if (choice == 6)
        control_on_time(control, *now_us += (uint64_t)(rand_r(seed) % 700) * SECOND_US);
    else
        control_on_input(control, person, choice % 2, *now_us);
    return choice == 5 || choice == 6 || (is_driver && (choice == 3 || choice == 4));
}

TEST(no_history_has_two_drivers_or_a_turn_without_end)
{
    const char *chosen = getenv("SEED");
    unsigned seed = chosen ? (unsigned)strtoul(chosen, NULL, 10) : 1;
    struct control control = {0};
    uint64_t now_us = NOW;
    for (int step = 0; step < 200000; step++) {
        struct control before = control;
        if (!act_at_random(&control, &seed, &now_us) && before.turn == TURN_HELD)
            assert_int_equal(control.driver, before.driver);

        int drivers = control.turn == TURN_AGENT;
        for (unsigned person = 1; person <= 3; person++) {
            struct control probe = control;
            drivers += control_on_input(&probe, person, false, now_us);
        }
        assert_int_equal(drivers, 1);
        assert_true(control.turn == TURN_HELD ||
                    (!control.is_private && control.request != REQUEST_ACTIVE));
        assert_true(control.turn == TURN_AGENT || control.request != REQUEST_PENDING);
        if (control.turn != TURN_AGENT || request_is_open(control.request))
            assert_in_range(control_deadline_us(&control), now_us + 1, now_us + CONTROL_HELD_US);
    }
}

RUN_TESTS(cmocka_unit_test(a_press_begins_a_casual_turn_and_hovering_does_not),
          cmocka_unit_test(take_over_begins_a_held_turn_that_is_private_unless_said),
          cmocka_unit_test(a_request_leaves_the_agent_driving),
          cmocka_unit_test(a_request_during_a_turn_is_active_at_once_and_lifts_no_curtain),
          cmocka_unit_test(a_pending_request_is_taken_by_the_button_or_by_a_press),
          cmocka_unit_test(a_pending_request_is_declined_or_times_out),
          cmocka_unit_test(a_second_request_is_refused),
          cmocka_unit_test(a_casual_turn_ends_with_silence_with_leaving_or_with_done),
          cmocka_unit_test(a_held_turn_ends_with_its_drivers_done_or_decline),
          cmocka_unit_test(a_held_turn_outlasts_a_dropped_connection),
          cmocka_unit_test(a_held_turn_times_out_only_after_ten_minutes_without_input),
          cmocka_unit_test(cancelling_ends_anything_with_its_cause),
          cmocka_unit_test(a_kept_curtain_outlasts_a_timeout_and_everything_but_a_release),
          cmocka_unit_test(done_lifts_a_curtain_that_was_to_be_kept_and_the_next_turn_keeps_none),
          cmocka_unit_test(no_history_has_two_drivers_or_a_turn_without_end))
