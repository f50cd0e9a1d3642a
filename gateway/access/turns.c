#include "access/turns.h"

#include <stdio.h>
#include <string.h>

struct turn_report turns_report(const struct turns *self)
{
    const struct person *driver = &self->driver;
    return (struct turn_report){
        .turn = self->control->turn,
        .is_private = self->control->is_private,
        .is_curtain_kept = driver->id == CONTROL_NOBODY,
        .driver = driver->id,
        .label = driver->link ? driver->link->terms.label : NULL,
        .viewer = driver->id ? self->listener.find_viewer(self->listener.context, driver->id) : 0,
        .request = requests_open(&self->requests),
        .changes = self->changes,
        .epoch = self->first_epoch + self->driver_changes,
        .driver_changes = self->driver_changes,
    };
}

bool turns_have_deadline(const struct turns *self)
{
    return control_deadline_us(self->control) != 0;
}

bool turns_want_person(const struct turns *self)
{
    return self->control->turn == TURN_HELD || request_is_open(self->control->request);
}

struct person turns_driver(const struct turns *self)
{
    return self->driver;
}

static void set_driver(struct turns *self, struct person person)
{
    links_hold(person.link);
    links_release(self->links, self->driver.link);
    self->driver =
        (struct person){.id = person.id, .link = person.link}; /* its session may go first */
    self->identity = driver_identity_of(person);
    self->is_unclaimed = false;
}

static void announce_turn(struct turns *self)
{
    struct turn_report report = turns_report(self);
    const struct link *link = self->driver.link;
    struct field request = text_field("request", report.request ? report.request->id : NULL);
    if (report.turn == TURN_AGENT || report.is_curtain_kept)
        events_add(self->events,
                   report.is_curtain_kept ? EVENT_CURTAIN_KEPT : EVENT_CONTROL_RETURNED,
                   FIELDS(text_field("cause", self->control->cause), request));
    else
        events_add(self->events, EVENT_CONTROL_TAKEN,
                   FIELDS(text_field("turn", turn_name(report.turn)),
                          boolean_field("private", report.is_private),
                          id_field("viewer", report.viewer),
                          text_field("link", link ? link->id : NULL),
                          text_field("label", report.label), request));
}

static void follow_request(struct turns *self)
{
    const struct request *request = requests_open(&self->requests);
    if (!request)
        return;
    requests_update(&self->requests, self->control->request, self->control->cause);
    if (!request_is_open(request->state))
        events_add(self->events, EVENT_CONTROL_REQUEST_ENDED,
                   FIELDS(text_field("request", request->id),
                          text_field("state", request_state_name(request->state)),
                          text_field("cause", request->cause)));
}

static void set_timeout(struct turns *self)
{
    uint64_t deadline_us = control_deadline_us(self->control);
    if (deadline_us)
        timer_start(&self->timeout, deadline_us - MIN(deadline_us, clock_now_us()));
    else
        timer_stop(&self->timeout);
}

/* Follows up a step of the state machine. `actor` is whoever may have become the driver by it. */
static void after_step(struct turns *self, struct control before, struct person actor)
{
    const struct control *now = self->control;
    struct turn_change change = {.is_new_driver = now->driver != before.driver,
                                 .is_new_privacy = now->is_private != before.is_private};
    bool is_new_turn = change.is_new_driver || change.is_new_privacy || now->turn != before.turn;
    if (!is_new_turn && now->request == before.request)
        return;

    bool is_handed_on =
        before.driver ? change.is_new_driver : before.request == REQUEST_PENDING && !now->driver;
    change.ends_secrets = is_handed_on || (before.is_private && !now->is_private);
    self->changes++;
    self->driver_changes += change.is_new_driver;
    if (now->driver != self->driver.id)
        set_driver(self, now->driver == actor.id ? actor : (struct person){.id = now->driver});
    self->listener.on_change(self->listener.context, change);
    if (is_new_turn)
        announce_turn(self);
    follow_request(self);
    set_timeout(self);
}

static void on_timeout(void *context)
{
    struct turns *self = context;
    struct control before = *self->control;
    control_on_time(self->control, clock_now_us());
    after_step(self, before, self->driver);
    set_timeout(self);
}

bool turns_on_input(struct turns *self, struct person person, bool is_press)
{
    if (person.id != self->driver.id && !self->listener.may_begin(self->listener.context))
        return false;
    struct control before = *self->control;
    bool is_delivered = control_on_input(self->control, person.id, is_press, clock_now_us());
    after_step(self, before, person);
    return is_delivered;
}

void turns_take_over(struct turns *self, struct person person, enum privacy privacy)
{
    /* The driver can always have privacy, so it is giving that up which has to be refused. */
    if ((person.id != self->driver.id || privacy == PRIVACY_OFF) &&
        !self->listener.may_begin(self->listener.context))
        return;
    struct control before = *self->control;
    control_take_over(self->control, person.id, privacy, clock_now_us());
    after_step(self, before, person);
}

void turns_done(struct turns *self, unsigned person)
{
    struct control before = *self->control;
    control_done(self->control, person);
    after_step(self, before, self->driver);
}

void turns_decline(struct turns *self, unsigned person)
{
    struct control before = *self->control;
    control_decline(self->control, person);
    after_step(self, before, self->driver);
}

void turns_on_leave(struct turns *self, unsigned person)
{
    struct control before = *self->control;
    control_on_leave(self->control, person);
    after_step(self, before, self->driver);
}

static const char *label_of(struct person person)
{
    return person.link && person.link->terms.label ? person.link->terms.label : "";
}

bool turns_is_own_elsewhere(const struct turns *self, struct person person)
{
    return self->control->turn == TURN_HELD && person.id != self->driver.id && person.browser &&
           !self->is_unclaimed && strcmp(label_of(person), label_of(self->driver)) == 0 &&
           strcmp(driver_identity_of(person).browser, self->identity.browser) == 0;
}

void turns_carry_on(struct turns *self, struct person person)
{
    if (!turns_is_own_elsewhere(self, person))
        return;
    control_carry_on(self->control, person.id, clock_now_us());
    set_driver(self, person);
    self->listener.on_change(self->listener.context, (struct turn_change){.is_new_driver = true});
}

/* A stock viewer has no resume token, so its link stands for it. */
bool turns_may_succeed(const struct turns *self, struct person newcomer)
{
    return self->control->turn == TURN_HELD && self->driver.id != CONTROL_NOBODY &&
           !self->is_unclaimed && !self->identity.browser[0] && !newcomer.browser &&
           newcomer.link == self->driver.link;
}

const struct request *turns_request(struct turns *self, const char *reason,
                                    struct request_terms terms)
{
    struct control before = *self->control;
    if (!control_request(self->control, terms, clock_now_us()))
        return NULL;
    const struct request *request = requests_add(&self->requests, NULL, reason, terms.is_private);
    events_add(self->events, EVENT_CONTROL_REQUESTED,
               FIELDS(text_field("request", request->id), text_field("reason", reason),
                      boolean_field("private", terms.is_private)));
    after_step(self, before, self->driver);
    return request;
}

const struct request *turns_find_request(const struct turns *self, const char *id)
{
    return requests_find(&self->requests, id);
}

void turns_cancel(struct turns *self, const char *cause)
{
    struct control before = *self->control;
    control_cancel(self->control, cause);
    after_step(self, before, self->driver);
}

void turns_release(struct turns *self, const char *cause)
{
    struct control before = *self->control;
    control_release(self->control, cause);
    after_step(self, before, self->driver);
}

bool turns_write_note(const struct turns *self, struct turn_note *note)
{
    const struct control *control = self->control;
    *note = (struct turn_note){control->is_private, control->keeps_curtain,
                               control->driver != CONTROL_NOBODY, .driver = self->identity};
    const struct request *request = requests_open(&self->requests);
    if (request && control->request == REQUEST_ACTIVE) {
        snprintf(note->request_id, sizeof note->request_id, "%s", request->id);
        snprintf(note->request_reason, sizeof note->request_reason, "%s", request->reason);
        note->request_is_private = request->is_private;
    }
    return control->turn == TURN_HELD;
}

void turns_restore(struct turns *self, const struct turn_note *note, unsigned person)
{
    struct control before = *self->control;
    /* A request that is known has had its outcome, when this gateway lost its connection to X. */
    bool has_request = note->request_id[0] && !requests_find(&self->requests, note->request_id);
    if (has_request)
        requests_add(&self->requests, note->request_id, note->request_reason,
                     note->request_is_private);
    *self->control = (struct control){
        .turn = TURN_HELD,
        .driver = note->has_driver ? person : CONTROL_NOBODY,
        .is_private = note->is_private,
        .keeps_curtain = note->keeps_curtain,
        .last_input_us = clock_now_us(),
        .request = has_request ? REQUEST_ACTIVE : REQUEST_NONE,
        .request_is_private = note->request_is_private,
        .cause = "restart",
    };
    self->driver = (struct person){.id = self->control->driver};
    self->identity = note->driver;
    self->is_unclaimed = note->has_driver;
    after_step(self, before, self->driver);
}

unsigned turns_claim(struct turns *self, struct person newcomer)
{
    if (!self->is_unclaimed)
        return newcomer.id;
    struct driver_identity shown = driver_identity_of(newcomer);
    if (!driver_identity_matches(&self->identity, &shown))
        return newcomer.id;
    newcomer.id = self->driver.id;
    set_driver(self, newcomer);
    self->listener.on_change(self->listener.context, (struct turn_change){0});
    return newcomer.id;
}

void turns_init(struct turns *self, struct loop *loop, struct situation *situation,
                struct links *links, struct events *events, struct turns_listener listener)
{
    *self = (struct turns){.control = &situation->control,
                           .links = links,
                           .events = events,
                           .listener = listener,
                           .first_epoch = clock_wall_us() / MILLISECOND_US};
    timer_init(&self->timeout, loop, on_timeout, self);
}

void turns_destroy(struct turns *self)
{
    timer_stop(&self->timeout);
    requests_destroy(&self->requests);
}
