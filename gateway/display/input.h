/* display/input.h: a queue of keys, buttons, motions and pastes that reach the display in order. */
#pragma once

#include "display/input_action.h"
#include "util/buffer.h"

struct display_input {
    void *backend;

    /* Queues an action. While the queue is full, only releases may be added. */
    void (*add)(struct display_input *self, struct input_action action);
    bool (*is_full)(const struct display_input *self);

    /*
     * Queues setting the clipboard to text or an image, and takes a reference. NULL keeps a place
     * for the owner's next call, and whatever follows waits a few seconds for that.
     */
    void (*paste)(struct display_input *self, unsigned owner, struct blob *clip);

    /* Sends as much of the queue as the display is ready for. The rest follows by itself. */
    void (*send)(struct display_input *self);

    /*
     * Whether the agent's next key cannot be typed exactly, as when its program does not respond.
     * The queue then stands still until that is withdrawn.
     */
    bool (*is_stuck)(const struct display_input *self);

    /* Drops what still waits of one owner's input, and returns how many actions that was. */
    size_t (*withdraw)(struct display_input *self, unsigned owner);

    /* Drops what still waits of everyone else's input. */
    void (*withdraw_others)(struct display_input *self, unsigned owner);

    /* Releases every key and button at once, ahead of what waits. */
    void (*release_all)(struct display_input *self);

    /*
     * Whether the queue is empty, and a program has had time to fetch what was pasted. In a private
     * turn it must also have handled the input, for which it gets some seconds.
     */
    bool (*is_drained)(const struct display_input *self);

    /* Whether the display has acted on all that was added. That needs `confirm_all` to be on. */
    bool (*is_confirmed)(const struct display_input *self);
    void (*confirm_all)(struct display_input *self, bool is_on);

    /*
     * Marks the start or the end of a private turn. After the end, further input waits until the
     * program has handled the turn's, and the keyboard's map no longer shows what was typed.
     */
    void (*set_private)(struct display_input *self, bool is_private);

    /* Turns on or off the swallowing of input that other programs fake. */
    void (*lock_out_others)(struct display_input *self, bool is_on);
};
