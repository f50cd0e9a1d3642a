/*
 * x11/clipboard/selection_owner.h: serves the text or the image that we have put on the sandbox's
 * clipboard to whichever program asks.
 */
#pragma once

#include "display/clipboard.h"
#include "x11/core/atoms.h"

/* The most transfers at once. A program that stops half-way loses its place to the next. */
enum {
    X11_MAX_TRANSFERS = 4
};

/* The most properties that may hold our clip. The oldest is deleted to make room for another. */
enum {
    X11_MAX_DELIVERIES = 64
};

struct x11_selection_owner {
    struct x11_connection *connection;
    const xcb_atom_t *atoms;
    xcb_window_t window; /* ours, which owns the selection */
    struct blob *clip;   /* NULL while none is set */
    xcb_timestamp_t timestamp;

    /* A clip that is too long for one request goes piece by piece (INCR). */
    struct x11_transfer {
        xcb_selection_notify_event_t notice; /* for the requestor, once we listen to it */
        unsigned request;
        xcb_window_t requestor;
        xcb_atom_t property;
        xcb_atom_t type;
        struct blob *bytes; /* NULL while the slot is free */
        size_t sent;
    } transfers[X11_MAX_TRANSFERS];
    unsigned next_transfer;
    uint64_t needed_until_us; /* by a program that is reading the clip, and may ask again */

    /* Where our clip stays until the requestor deletes it, which a stuck one never does. */
    struct x11_delivery {
        xcb_window_t requestor; /* XCB_NONE while the slot is free */
        xcb_atom_t property;
    } deliveries[X11_MAX_DELIVERIES];
    unsigned next_delivery;
};

void x11_selection_owner_init(struct x11_selection_owner *self, struct x11_connection *connection,
                              const xcb_atom_t *atoms);
void x11_selection_owner_destroy(struct x11_selection_owner *self);
void x11_selection_owner_on_event(struct x11_selection_owner *self,
                                  const xcb_generic_event_t *event);

/* Answers a program's request, and refuses one for a type that the clip does not have. */
void x11_selection_owner_answer(struct x11_selection_owner *self,
                                const xcb_selection_request_event_t *request);

/* Records the server's word on who owns the clipboard now, and since when. */
void x11_selection_owner_on_change(struct x11_selection_owner *self, xcb_window_t owner,
                                   xcb_timestamp_t since);

/*
 * Takes one selection and a reference. All selections that are ours then give this clip. The caller
 * flushes.
 */
void x11_selection_owner_take(struct x11_selection_owner *self, xcb_atom_t selection,
                              struct blob *clip);

/* Puts a clip on the clipboard and the primary selection, taking a reference. The caller flushes.
 */
void x11_selection_owner_set(struct x11_selection_owner *self, struct blob *clip);

/*
 * Forgets the clip, deletes what programs have not yet collected of it, and gives up the selections
 * that are still ours. The caller flushes.
 */
void x11_selection_owner_withdraw(struct x11_selection_owner *self);
