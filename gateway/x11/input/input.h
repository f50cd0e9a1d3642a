/*
 * x11/input/input.h: keys and pointer into the X server through XTest, in order.
 *
 * What has been sent to a frozen server cannot be taken back, so only a few events are ever on
 * their way unconfirmed, and the others wait in a queue here.
 */
#pragma once

#include "util/buffer.h"
#include "x11/clipboard/selection_owner.h"
#include "x11/input/guard.h"

struct x11_input {
    struct x11_connection *connection;
    struct x11_xtest xtest;
    struct x11_keyboard keyboard;
    struct x11_guard guard; /* checks input while the window group has members */
    uint32_t buttons_down;
    bool is_agents; /* what is down. A change of driver releases all, so it is never mixed */
    bool is_stuck;  /* see display/input.h */

    uint64_t sent_us;  /* when an action was last performed */
    uint32_t shortcut; /* the keysym of the last key, if that was a shortcut; or 0 */
    uint64_t shortcut_us;

    struct x11_selection_owner *selection; /* set by the owner */
    size_t queued_clips;                   /* bytes */
    uint64_t pasted_us;                    /* when the clipboard was last set */
    uint64_t next_paste_us;                /* and when it may be again */
    uint64_t text_deadline_us; /* while the next action is a paste without its text; or 0 */

    bool is_private;
    uint64_t private_us;       /* when a private turn last sent a key or a button */
    bool is_catching_up;       /* that turn is over, but the program has yet to handle its input */
    uint64_t lingers_until_us; /* see x11_input_lingers */
    unsigned owed_copies;      /* presses of Ctrl+C in that turn that no copy has followed yet */
    uint64_t owed_until_us;

    struct buffer queue; /* of struct input_action */
    size_t queue_start;  /* in bytes */
    struct timer resume; /* when the next action has to wait for the clock */
    unsigned unconfirmed;
    unsigned being_confirmed; /* how many of those the awaited round trip will cover */
    bool confirms_all;        /* set by the owner, who waits for x11_input_is_confirmed */
};

/* Sets up XTest and the keyboard, with an empty queue. Blocks. */
bool x11_input_init(struct x11_input *self, struct x11_window_group *group,
                    const struct x11_capture *capture, struct error *error);

void x11_input_destroy(struct x11_input *self);

/* Drops what still waits for the streamed picture, and releases whatever a viewer holds down. */
void x11_input_reset(struct x11_input *self);

/* Releases every key and button at once, ahead of what waits. The caller flushes. */
void x11_input_release_all(struct x11_input *self);

/*
 * Whether all that was added has been sent, and a program has had time to fetch what was pasted. In
 * a private turn the program must have handled it too, and is asked.
 */
bool x11_input_is_drained(struct x11_input *self);

/*
 * Marks the start or the end of a private turn. After the end, further input waits until the
 * program has handled the turn's, and then the borrowed keys are given back.
 */
void x11_input_set_private(struct x11_input *self, bool is_private);

/* Whether a private turn has only just ended, so that what programs do now may be its doing. */
bool x11_input_lingers(const struct x11_input *self);

/* Notes that another program has taken the clipboard. */
void x11_input_on_copy(struct x11_input *self);

/* Whether the server has acted on all that was added. */
bool x11_input_is_confirmed(const struct x11_input *self);

/* Whether the queue is full. Callers then stop taking new input; only releases may be added. */
bool x11_input_is_full(const struct x11_input *self);
void x11_input_add(struct x11_input *self, struct input_action action);

/*
 * Queues setting the clipboard to text or an image, and takes a reference. NULL keeps a place for
 * the owner's next call, and whatever follows waits a few seconds for that.
 */
void x11_input_paste(struct x11_input *self, unsigned owner, struct blob *clip);

/* Takes back what still waits of one owner's input, and returns how many actions that was. */
size_t x11_input_withdraw(struct x11_input *self, unsigned owner);

/* Takes back what still waits of the input of everyone but this owner. */
void x11_input_withdraw_others(struct x11_input *self, unsigned owner);

/* Sends as much of the queue as the server is ready for. */
void x11_input_send(struct x11_input *self);
