#include "access/turns.h"

#include "stream/stream.h"
#include "stream/viewer_input.h"

#define DRAIN_POLL_US (10 * MILLISECOND_US)
#define PROBE_US (3 * SECOND_US) /* for a pong, which may wait behind an update on a slow link */

static struct viewer *find_viewer(const struct stream *stream, unsigned person)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry)
        if (viewer->state == VIEWER_WATCHING && viewer->person == person)
            break;
    return viewer;
}

struct viewer *turns_find_driver(const struct stream *stream)
{
    return find_viewer(stream, stream->turns.driver.id);
}

static void change_driver(struct stream *stream, struct person person)
{
    struct turns *self = &stream->turns;
    if (!self->driver.id)
        batches_interrupt(&stream->batches, BATCH_INTERRUPTED);
    stream->metrics.control_changes++;
    viewer_input_change_driver(stream, person.id);
    links_hold(person.link);
    links_release(&stream->links, self->driver.link);
    self->driver = person;
    self->ending = TURN_GOES_ON;
    self->successor = 0;
    timer_stop(&self->drain);
    timer_stop(&self->probe);
}

static void announce_turn(struct stream *stream, const struct request *request)
{
    const struct control *control = &stream->turns.control;
    const struct link *link = stream->turns.driver.link;
    const struct viewer *viewer = turns_find_driver(stream);
    struct field request_field = text_field("request", request ? request->id : NULL);
    if (control->turn == TURN_AGENT) {
        events_add(&stream->events, "control_returned",
                   FIELDS(text_field("cause", control->cause), request_field));
        return;
    }
    events_add(&stream->events, "control_taken",
               FIELDS(text_field("turn", turn_name(control->turn)),
                      boolean_field("private", control->is_private),
                      id_field("viewer", viewer ? viewer->id : 0),
                      text_field("link", link ? link->id : NULL),
                      text_field("label", link ? link->terms.label : NULL), request_field));
}

static void set_timeout(struct turns *self)
{
    uint64_t deadline_us = control_deadline_us(&self->control);
    if (deadline_us)
        timer_start(&self->timeout, deadline_us - MIN(deadline_us, clock_now_us()));
    else
        timer_stop(&self->timeout);
}

/* After every step of the state machine. `actor` is whoever may have become the driver by it. */
static void apply(struct stream *stream, struct control before, struct person actor)
{
    struct turns *self = &stream->turns;
    const struct control *now = &self->control;
    bool is_new_driver = now->driver != before.driver;
    bool is_new_turn =
        is_new_driver || now->turn != before.turn || now->is_private != before.is_private;
    if (!is_new_turn && now->request == before.request)
        return;

    self->changes++;
    struct request *request = requests_open(&self->requests);
    if (is_new_driver)
        change_driver(stream, now->driver ? actor : (struct person){0});
    bool is_handed_on =
        before.driver ? is_new_driver : before.request == REQUEST_PENDING && !now->driver;
    if (is_handed_on || (before.is_private && !now->is_private))
        clipboard_wipe(stream);
    if (now->is_private != before.is_private)
        stream_update_curtains(stream);
    if (is_new_turn)
        announce_turn(stream, request);

    if (request)
        request->state = now->request;
    if (request && !request_is_open(request->state)) {
        request->cause = now->cause;
        events_add(&stream->events, "control_request_ended",
                   FIELDS(text_field("request", request->id),
                          text_field("state", request_state_name(request->state)),
                          text_field("cause", request->cause)));
    }
    set_timeout(self);
}

static void on_timeout(void *context)
{
    struct stream *stream = context;
    struct control before = stream->turns.control;
    control_on_time(&stream->turns.control, clock_now_us());
    apply(stream, before, (struct person){0});
    set_timeout(&stream->turns);
}

static void end_once_drained(void *context)
{
    struct stream *stream = context;
    struct turns *self = &stream->turns;
    const struct viewer *viewer = turns_find_driver(stream);
    if ((viewer && viewer->received < self->ending_after) ||
        !stream->display->input.is_drained(&stream->display->input)) {
        timer_start(&self->drain, DRAIN_POLL_US);
        return;
    }
    struct control before = self->control;
    if (self->ending == TURN_DONE)
        control_done(&self->control, self->driver.id);
    else if (self->ending == TURN_DECLINED)
        control_decline(&self->control, self->driver.id);
    else if (!viewer)
        control_on_leave(&self->control, self->driver.id);
    self->ending = TURN_GOES_ON;
    apply(stream, before, (struct person){0});
}

void turns_end(struct stream *stream, struct person person, enum turn_ending ending, uint64_t after)
{
    struct turns *self = &stream->turns;
    if (person.id == self->driver.id) {
        self->ending = ending;
        self->ending_after = after;
        end_once_drained(stream);
    } else if (ending == TURN_DECLINED) {
        struct control before = self->control;
        control_decline(&self->control, person.id);
        apply(stream, before, person);
    }
}

bool turns_on_input(struct viewer *viewer, bool is_press)
{
    struct control *control = &viewer->stream->turns.control;
    struct control before = *control;
    bool is_delivered = control_on_input(control, viewer->person, is_press, clock_now_us());
    apply(viewer->stream, before, viewer_person(viewer));
    return is_delivered;
}

void turns_take_over(struct stream *stream, struct person person, enum privacy privacy)
{
    struct control before = stream->turns.control;
    control_take_over(&stream->turns.control, person.id, privacy, clock_now_us());
    apply(stream, before, person);
}

const struct request *turns_request(struct stream *stream, const char *reason, bool is_private,
                                    uint64_t timeout_us)
{
    struct turns *self = &stream->turns;
    struct control before = self->control;
    if (!control_request(&self->control, is_private, timeout_us, clock_now_us()))
        return NULL;
    const struct request *request = requests_add(&self->requests, reason, is_private);
    events_add(&stream->events, "control_requested",
               FIELDS(text_field("request", request->id), text_field("reason", reason),
                      boolean_field("private", is_private)));
    apply(stream, before, self->driver);
    return request;
}

void turns_cancel(struct stream *stream, const char *cause)
{
    struct control before = stream->turns.control;
    control_cancel(&stream->turns.control, cause);
    apply(stream, before, (struct person){0});
}

/*
 * A stock viewer has no resume token, so its link stands for it. But a link may be shared, so the
 * newcomer gets the turn only if the driver's connection turns out to be dead.
 */
void turns_on_join(struct viewer *viewer)
{
    struct turns *self = &viewer->stream->turns;
    if (self->control.turn != TURN_HELD || self->driver.has_session || viewer->session ||
        viewer->link != self->driver.link)
        return;
    struct viewer *driver = turns_find_driver(viewer->stream);
    if (!driver) {
        viewer->person = self->driver.id;
    } else if (driver->transport->ping) {
        self->successor = viewer->person;
        self->successor_came_us = clock_now_us();
        driver->transport->ping(driver->transport);
        timer_start(&self->probe, PROBE_US);
    }
}

static bool successor_has_claim(const struct turns *self, const struct viewer *driver)
{
    return self->successor && driver->transport->heard_at_us < self->successor_came_us;
}

static void on_probe_over(void *context)
{
    struct stream *stream = context;
    struct viewer *driver = turns_find_driver(stream);
    if (driver && successor_has_claim(&stream->turns, driver) &&
        find_viewer(stream, stream->turns.successor))
        viewer_close(driver, CLOSE_REPLACED, "resumed on another connection");
    stream->turns.successor = 0;
}

void turns_on_leave(struct viewer *viewer)
{
    struct stream *stream = viewer->stream;
    struct turns *self = &stream->turns;
    if (viewer->person != self->driver.id)
        return;
    self->ending_after = 0;
    struct viewer *successor =
        successor_has_claim(self, viewer) ? find_viewer(stream, self->successor) : NULL;
    self->successor = 0;
    if (successor) {
        successor->person = successor->held.owner = self->driver.id;
        successor->feed.is_driving = true;
        stream_update_curtains(stream);
    } else if (self->control.turn == TURN_CASUAL && self->ending == TURN_GOES_ON) {
        turns_end(stream, self->driver, TURN_LEFT, 0);
    }
}

void turns_init(struct stream *stream)
{
    struct turns *self = &stream->turns;
    timer_init(&self->timeout, stream->loop, on_timeout, stream);
    timer_init(&self->drain, stream->loop, end_once_drained, stream);
    timer_init(&self->probe, stream->loop, on_probe_over, stream);
}
