/*
 * access/turns.h: runs the state machine of access/control.h by the clock, and reports changes.
 *
 * It keeps the agent's requests and adds the events. What a change means for input, pictures and
 * the clipboard is up to its listener.
 */
#pragma once

#include "access/events.h"
#include "access/turn_note.h"

/* What a step has changed. By the time that the listener hears, the situation is the new one. */
struct turn_change {
    bool is_new_driver;
    bool is_new_privacy;
    /* What a person has put on the clipboard is no longer only theirs to reach. */
    bool ends_secrets;
};

struct turns_listener {
    void (*on_change)(void *context, struct turn_change change);

    /* The id of the viewer through which this person is watching; 0 while they are away. */
    unsigned (*find_viewer)(void *context, unsigned person);

    /* Whether a turn may begin now. Each one asks things of the display, which may be stalled. */
    bool (*may_begin)(void *context);
    void *context;
};

struct turns {
    struct control *control; /* the situation's */
    struct links *links;
    struct events *events;
    struct turns_listener listener;

    struct requests requests;
    struct person driver;            /* all zero for the agent. Its link is held */
    struct driver_identity identity; /* of that person */
    bool is_unclaimed; /* the turn is from a note, and its driver has not come back yet */
    uint64_t changes;
    uint64_t driver_changes;
    uint64_t first_epoch;
    struct timer timeout;
};

/* The turn, for telling callers about it. To decide what one may do, ask access/rights.h. */
struct turn_report {
    enum turn turn;
    bool is_private;
    bool is_curtain_kept; /* the turn was broken off, and waits for the app to release it */
    unsigned driver;      /* a person, or 0 for the agent */
    const char *label;    /* of the driver's link, or NULL */
    unsigned viewer;      /* the driver's; 0 for the agent, and while the driver is away */
    const struct request *request; /* that is open, or NULL */
    uint64_t changes;              /* so far, of the turn or of a request */
    uint64_t epoch; /* grows as a person's turn begins and as it ends, and with a restart */
    uint64_t driver_changes;
};

void turns_init(struct turns *self, struct loop *loop, struct situation *situation,
                struct links *links, struct events *events, struct turns_listener listener);

/* Stops the timer and frees the requests. No turn and no request may be open. */
void turns_destroy(struct turns *self);

struct turn_report turns_report(const struct turns *self);

/* Whether a turn or a request for one is under way, which will end by itself in time. */
bool turns_have_deadline(const struct turns *self);

/* Whether a person is asked to drive, or holds the turn. */
bool turns_want_person(const struct turns *self);

/* The person who drives; all zero for the agent. */
struct person turns_driver(const struct turns *self);

/* Takes a person's input, which may begin a turn, and returns whether to deliver it. */
bool turns_on_input(struct turns *self, struct person person, bool is_press);

/* These are the steps of access/control.h that have the same names. */
void turns_take_over(struct turns *self, struct person person, enum privacy privacy);
void turns_done(struct turns *self, unsigned person);
void turns_decline(struct turns *self, unsigned person);
void turns_on_leave(struct turns *self, unsigned person);

/*
 * Whether the held turn is this person's own, in another page: one of the same browser, whose link
 * has the same label. An app may well make a new link for each page.
 */
bool turns_is_own_elsewhere(const struct turns *self, struct person person);

/* Moves the turn to this person's page, as it is, if it is their own. */
void turns_carry_on(struct turns *self, struct person person);

/* Whether a viewer that has no session may carry on the held turn, if its driver has gone. */
bool turns_may_succeed(const struct turns *self, struct person newcomer);

/* Asks for a person. NULL while another request is open, or while the curtain is kept. */
const struct request *turns_request(struct turns *self, const char *reason,
                                    struct request_terms terms);

/* One of the last REQUESTS_KEPT requests, or NULL. */
const struct request *turns_find_request(const struct turns *self, const char *id);

/* These two end any turn and any request at once, as in access/control.h. The cause is a literal.
 */
void turns_cancel(struct turns *self, const char *cause);
void turns_release(struct turns *self, const char *cause);

/* Describes a held turn for a gateway that comes after a crash. False if there is none. */
bool turns_write_note(const struct turns *self, struct turn_note *note);

/* Holds the note's turn, as if its driver had dropped. The agent drives, and `person` is a new one.
 */
void turns_restore(struct turns *self, const struct turn_note *note, unsigned person);

/* Gives a restored turn to a newcomer who is its driver, and returns who they are from now on. */
unsigned turns_claim(struct turns *self, struct person newcomer);
