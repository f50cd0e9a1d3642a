/*
 * access/control.h: who drives. docs/takeover.md has its table.
 *
 * Plain data that takes the time as an argument; access/turns.c tells the others of each change. A
 * person is any number but 0.
 */
#pragma once

#include "util/base.h"
#include "util/clock.h"

#define CONTROL_CASUAL_US (30 * SECOND_US) /* the agent stands still all this while */
#define CONTROL_HELD_US (600 * SECOND_US)  /* time to fetch a code from another app */

/* The driver while the curtain is kept: the turn stays held and private, and no person has it. */
#define CONTROL_NOBODY UINT32_MAX

enum turn {
    TURN_AGENT,
    TURN_CASUAL, /* a person's input, with no more said */
    TURN_HELD,   /* asked for, by the agent or by the person */
};

enum request_state {
    REQUEST_NONE,
    REQUEST_PENDING,
    REQUEST_ACTIVE,
    REQUEST_DONE,
    REQUEST_DECLINED,
    REQUEST_TIMED_OUT,
    REQUEST_CANCELLED,
};

enum privacy {
    PRIVACY_UNSAID,
    PRIVACY_OFF,
    PRIVACY_ON,
};

/* The state of the turn and of the latest request. All zero is the agent driving. */
struct control {
    enum turn turn;
    unsigned driver; /* 0 for the agent */
    bool is_private;
    bool keeps_curtain; /* the open request asks for that, if its turn is broken off */
    uint64_t last_input_us;

    enum request_state request; /* of the latest */
    bool request_is_private;
    uint64_t request_deadline_us;

    const char *cause; /* a literal: why a turn or a request last ended */
};

/*
 * Takes a person's input, and returns whether to deliver it. A press is a
 * key, a click or the wheel.
 */
bool control_on_input(struct control *self, unsigned person, bool is_press, uint64_t now_us);

/*
 * Begins a held turn, unless another person has one. Its driver may repeat it,
 * to change the privacy.
 */
void control_take_over(struct control *self, unsigned person, enum privacy privacy,
                       uint64_t now_us);

/* Gives the held turn to another of its driver's pages. */
void control_carry_on(struct control *self, unsigned person, uint64_t now_us);
void control_done(struct control *self, unsigned person);
void control_decline(struct control *self, unsigned person);
void control_on_leave(struct control *self, unsigned person);

struct request_terms {
    bool is_private;
    bool keeps_curtain; /* if its private turn ends by anything but Done or a release */
    uint64_t timeout_us;
};

/* Opens a request for a person. False while another is open, or while the curtain is kept. */
bool control_request(struct control *self, struct request_terms terms, uint64_t now_us);

/* Breaks any turn and any request off. The curtain is kept if the request asked for that. */
void control_cancel(struct control *self, const char *cause);

/* Ends any turn and any request, and gives the agent control whatever was asked for. */
void control_release(struct control *self, const char *cause);

/* When control_on_time next has something to do, unless input comes first; 0 for never. */
uint64_t control_deadline_us(const struct control *self);
void control_on_time(struct control *self, uint64_t now_us);

static inline bool request_is_open(enum request_state state)
{
    return state == REQUEST_PENDING || state == REQUEST_ACTIVE;
}

/* The name that the API gives a kind of turn; NULL for the agent's. */
const char *turn_name(enum turn turn);
const char *request_state_name(enum request_state state);
