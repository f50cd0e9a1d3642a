#include "access/control.h"

static void hold(struct control *self, unsigned person, bool is_private, uint64_t now_us)
{
    self->turn = TURN_HELD;
    self->driver = person;
    self->is_private = is_private;
    self->last_input_us = now_us;
    if (self->request == REQUEST_PENDING)
        self->request = REQUEST_ACTIVE;
}

static void hand_back(struct control *self, enum request_state outcome, const char *cause)
{
    self->turn = TURN_AGENT;
    self->driver = 0;
    self->is_private = self->keeps_curtain = false;
    self->cause = cause;
    if (request_is_open(self->request))
        self->request = outcome;
}

/* Ends a turn that its driver has not finished, and so may have left a form half filled. */
static void break_off(struct control *self, enum request_state outcome, const char *cause)
{
    bool keeps_curtain = self->is_private && self->keeps_curtain;
    hand_back(self, outcome, cause);
    if (keeps_curtain) {
        hold(self, CONTROL_NOBODY, true, 0);
        self->keeps_curtain = true;
    }
}

bool control_on_input(struct control *self, unsigned person, bool is_press, uint64_t now_us)
{
    if (is_press && self->request == REQUEST_PENDING) {
        hold(self, person, self->request_is_private, now_us);
    } else if (is_press && self->turn == TURN_AGENT) {
        self->turn = TURN_CASUAL;
        self->driver = person;
    }
    if (self->driver == person)
        self->last_input_us = now_us;
    return self->driver == person;
}

void control_take_over(struct control *self, unsigned person, enum privacy privacy, uint64_t now_us)
{
    if (self->turn == TURN_HELD && self->driver != person)
        return;
    bool unless_said = self->turn == TURN_HELD
                           ? self->is_private
                           : self->request != REQUEST_PENDING || self->request_is_private;
    hold(self, person, privacy == PRIVACY_UNSAID ? unless_said : privacy == PRIVACY_ON, now_us);
}

void control_carry_on(struct control *self, unsigned person, uint64_t now_us)
{
    hold(self, person, self->is_private, now_us);
}

void control_done(struct control *self, unsigned person)
{
    if (self->driver == person)
        hand_back(self, REQUEST_DONE, "handed_back");
}

void control_decline(struct control *self, unsigned person)
{
    if (self->request == REQUEST_PENDING || self->driver == person)
        break_off(self, REQUEST_DECLINED, "declined");
}

void control_on_leave(struct control *self, unsigned person)
{
    if (self->turn == TURN_CASUAL && self->driver == person)
        hand_back(self, REQUEST_NONE, "driver_left");
}

bool control_request(struct control *self, struct request_terms terms, uint64_t now_us)
{
    if (request_is_open(self->request) || self->driver == CONTROL_NOBODY)
        return false;
    self->request = REQUEST_PENDING;
    self->request_is_private = terms.is_private;
    self->keeps_curtain = terms.keeps_curtain;
    self->request_deadline_us = now_us + terms.timeout_us;
    if (self->turn != TURN_AGENT) /* it never lifts a curtain that a person is relying on */
        hold(self, self->driver, terms.is_private || self->is_private, now_us);
    return true;
}

void control_cancel(struct control *self, const char *cause)
{
    break_off(self, REQUEST_CANCELLED, cause);
}

void control_release(struct control *self, const char *cause)
{
    hand_back(self, REQUEST_CANCELLED, cause);
}

uint64_t control_deadline_us(const struct control *self)
{
    if (self->driver == CONTROL_NOBODY)
        return 0;
    if (self->turn != TURN_AGENT)
        return self->last_input_us +
               (self->turn == TURN_HELD ? CONTROL_HELD_US : CONTROL_CASUAL_US);
    return self->request == REQUEST_PENDING ? self->request_deadline_us : 0;
}

void control_on_time(struct control *self, uint64_t now_us)
{
    uint64_t deadline_us = control_deadline_us(self);
    if (deadline_us && now_us >= deadline_us)
        break_off(self, REQUEST_TIMED_OUT, self->turn == TURN_AGENT ? "unanswered" : "no_input");
}

const char *turn_name(enum turn turn)
{
    static const char *const names[] = {NULL, [TURN_CASUAL] = "casual", [TURN_HELD] = "held"};
    return names[turn];
}

const char *request_state_name(enum request_state state)
{
    static const char *const names[] = {
        [REQUEST_PENDING] = "pending",     [REQUEST_ACTIVE] = "active",
        [REQUEST_DONE] = "done",           [REQUEST_DECLINED] = "declined",
        [REQUEST_TIMED_OUT] = "timed_out", [REQUEST_CANCELLED] = "cancelled",
    };
    return names[state];
}
