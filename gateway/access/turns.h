/* access/turns.h: makes the state of access/control.h come true: curtains, held keys, events. */
#pragma once

#include "access/links.h"
#include "access/requests.h"

struct stream;
struct viewer;

/* One of our pages, across its reconnections, or else one connection of any other viewer. */
struct person {
    unsigned id;
    struct link *link; /* NULL where no key is needed */
    bool has_session;
};

enum turn_ending {
    TURN_GOES_ON,
    TURN_DONE,
    TURN_DECLINED,
    TURN_LEFT,
};

struct turns {
    struct control control;
    struct requests requests;
    struct person driver; /* all zero for the agent. Its link is held */
    uint64_t changes;     /* so far */
    struct timer timeout;

    /* A turn lasts until what was typed before its end has been delivered. */
    enum turn_ending ending;
    uint64_t ending_after; /* bytes of the driver's RFB connection */
    struct timer drain;

    /* Someone with the driver's link has come while the driver's socket still seems alive. */
    unsigned successor;
    uint64_t successor_came_us;
    struct timer probe;
};

void turns_init(struct stream *stream);

/* Whether the input is to be delivered. */
bool turns_on_input(struct viewer *viewer, bool is_press);

/* Just before it is first shown anything; and once it no longer watches. */
void turns_on_join(struct viewer *viewer);
void turns_on_leave(struct viewer *viewer);

/* A controller's buttons. `after` counts the bytes that it had sent on its RFB connection. */
void turns_take_over(struct stream *stream, struct person person, enum privacy privacy);
void turns_end(struct stream *stream, struct person person, enum turn_ending ending,
               uint64_t after);

/* NULL while another is open. */
const struct request *turns_request(struct stream *stream, const char *reason, bool is_private,
                                    uint64_t timeout_us);

/* Ends any turn and any request at once. The cause is a literal. */
void turns_cancel(struct stream *stream, const char *cause);

/* NULL for the agent, and while the driver is away. */
struct viewer *turns_find_driver(const struct stream *stream);
