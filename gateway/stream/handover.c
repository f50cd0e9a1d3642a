#include "stream/handover.h"

#include <X11/keysym.h>

#include "stream/viewers.h"

#define DRAIN_POLL_US (10 * MILLISECOND_US)
#define PROBE_US (3 * SECOND_US) /* for a pong, which may wait behind an update on a slow link */

#define MUTE_US                                                                                    \
    SECOND_US /* outlasts a double click on a viewer's button, and a key's first repeat */

static struct viewer *find_driver(const struct handover *self)
{
    return viewers_find_person(self->viewers, turns_driver(self->turns).id);
}

static void end_once_drained(void *context)
{
    struct handover *self = context;
    const struct viewer *viewer = find_driver(self);
    if ((viewer && viewer->received < self->ending_after) ||
        !self->input->is_drained(self->input)) {
        timer_start(&self->drain, DRAIN_POLL_US);
        return;
    }
    unsigned driver = turns_driver(self->turns).id;
    enum turn_ending ending = self->ending;
    self->ending = TURN_GOES_ON;
    if (ending == TURN_DONE)
        turns_done(self->turns, driver);
    else if (ending == TURN_DECLINED)
        turns_decline(self->turns, driver);
    else if (!viewer)
        turns_on_leave(self->turns, driver);
}

void handover_end_turn(struct handover *self, unsigned person, enum turn_ending ending,
                       uint64_t after)
{
    if (person == turns_driver(self->turns).id) {
        self->ending = ending;
        self->ending_after = after;
        end_once_drained(self);
    } else if (ending == TURN_DECLINED) {
        turns_decline(self->turns, person);
    }
}

/* Viewers have a button for Ctrl+Alt+Del, but a casual turn may need those keys for the sandbox. */
static bool is_hand_back_key(const struct handover *self, const struct viewer *viewer,
                             uint32_t keysym)
{
    const struct held_input *held = &viewer->held;
    return (keysym == XK_End ||
            (keysym == XK_Delete && turns_report(self->turns).turn == TURN_HELD)) &&
           (held_input_has(held, XK_Control_L) || held_input_has(held, XK_Control_R)) &&
           (held_input_has(held, XK_Alt_L) || held_input_has(held, XK_Alt_R));
}

bool handover_take_press(struct handover *self, struct viewer *viewer, uint32_t keysym)
{
    bool is_muted = viewer->muted_until_us && clock_now_us() < viewer->muted_until_us;
    if (!is_muted && !is_hand_back_key(self, viewer, keysym))
        return false;
    viewer->muted_until_us = clock_now_us() + MUTE_US;
    if (!is_muted)
        handover_end_turn(self, viewer->person, TURN_DONE, 0);
    return true;
}

/* A link may be shared, so a newcomer gets the turn only if the driver's socket turns out dead. */
void handover_on_join(struct handover *self, struct viewer *viewer)
{
    viewer->person = turns_claim(self->turns, viewer_person(viewer));
    if (!turns_may_succeed(self->turns, viewer_person(viewer)))
        return;
    struct viewer *driver = find_driver(self);
    if (!driver) {
        viewer->person = turns_driver(self->turns).id;
    } else if (driver->transport->ping) {
        self->successor = viewer->person;
        self->successor_came_us = clock_now_us();
        driver->transport->ping(driver->transport);
        timer_start(&self->probe, PROBE_US);
    }
}

/* The viewer that waits to carry on the turn, or NULL if the driver has spoken since it came. */
static struct viewer *find_successor(const struct handover *self, const struct viewer *driver)
{
    bool is_silent = driver->transport->heard_at_us < self->successor_came_us;
    return self->successor && is_silent ? viewers_find_person(self->viewers, self->successor)
                                        : NULL;
}

static void on_probe_over(void *context)
{
    struct handover *self = context;
    struct viewer *driver = find_driver(self);
    if (driver && find_successor(self, driver))
        viewer_close(driver, CLOSE_REPLACED, "resumed on another connection");
    self->successor = 0;
}

void handover_on_leave(struct handover *self, const struct viewer *viewer)
{
    if (viewer->person != turns_driver(self->turns).id)
        return;
    /* Done must not tell the agent that a form is filled in whose last keys were lost. */
    if (self->ending == TURN_DONE && viewer->received < self->ending_after) {
        self->ending = TURN_GOES_ON;
        timer_stop(&self->drain);
    }
    self->ending_after = 0;
    struct viewer *successor = find_successor(self, viewer);
    self->successor = 0;
    if (successor) {
        successor->person = successor->held.owner = viewer->person;
        viewers_update_curtains(self->viewers, true);
    } else if (self->ending == TURN_GOES_ON && turns_report(self->turns).turn == TURN_CASUAL) {
        handover_end_turn(self, viewer->person, TURN_LEFT, 0);
    }
}

void handover_on_new_driver(struct handover *self)
{
    self->ending = TURN_GOES_ON;
    self->successor = 0;
    timer_stop(&self->drain);
    timer_stop(&self->probe);
}

void handover_init(struct handover *self, struct viewers *viewers, struct turns *turns,
                   const struct display_input *input)
{
    *self = (struct handover){.viewers = viewers, .turns = turns, .input = input};
    timer_init(&self->drain, viewers->loop, end_once_drained, self);
    timer_init(&self->probe, viewers->loop, on_probe_over, self);
}
