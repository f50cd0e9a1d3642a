/*
 * x11/input/ping.h: learns how far the program that has the focus has got with its events.
 *
 * Toolkits answer a window manager's _NET_WM_PING in turn, so the answer shows that they have
 * handled every key before it. After a click, though, a window manager keeps all input waiting
 * until it has looked at it, and a ping would overtake those keys. The click's release waits too,
 * so the server still has the button down for as long as that lasts.
 */
#pragma once

#include "x11/input/rest.h"

struct x11_ping {
    struct x11_connection *connection;
    xcb_atom_t protocols;
    xcb_atom_t ping;
    xcb_window_t hidden; /* ours; a grab on it always fails, and says why */
    int awaited;
    uint64_t grabbed_since_us; /* another client had the pointer when we last looked; or 0 */
    uint16_t released;         /* the mask of buttons that we let go, and have not yet seen up */
    uint16_t being_checked;    /* those of them that the server is being asked about */
    bool is_frozen;            /* one of them was still down */
    uint32_t serial;
    xcb_window_t candidate; /* being looked at, on the way up from the focus */
    xcb_window_t window;    /* that was asked last; XCB_NONE if the program takes no pings */
    uint64_t asked_us;
    bool may_be_lost; /* a window has gone since, and if that was the one, it will never answer */
    uint64_t handled_until_us;   /* what was sent before this has been handled */
    uint64_t insisting_since_us; /* see x11_ping_insist; 0 while nothing does */
    uint64_t insisted_us;
    struct x11_rest rest;
};

enum x11_readiness {
    X11_READY,
    X11_NOT_YET,
    X11_IMPOSSIBLE,
};

/* Makes the hidden window and looks up the atoms that pings need. Blocks. */
void x11_ping_init(struct x11_ping *self, struct x11_connection *connection);
void x11_ping_destroy(struct x11_ping *self);
void x11_ping_on_event(struct x11_ping *self, const xcb_generic_event_t *event);

/* Call it for each press and release that is sent. */
void x11_ping_note_button(struct x11_ping *self, unsigned button, bool down);

/*
 * How much longer to wait for the program to handle what it was sent until `sent_us`; one that
 * takes no pings is given `guess_us`. Ask again after any reply or event. The caller flushes.
 */
uint64_t x11_ping_wait_us(struct x11_ping *self, uint64_t sent_us, uint64_t guess_us);

/*
 * The same, where going on too early would make a wrong character. A program that takes no pings is
 * given `guess_us`, and with `must_rest` has to be at rest too. One that is not done within 10 s
 * makes it impossible. Ask again after any reply or event, and every few milliseconds.
 */
enum x11_readiness x11_ping_insist(struct x11_ping *self, uint64_t sent_us, uint64_t guess_us,
                                   bool must_rest);

/* Whether the program has done all that follows from what it was sent until then. Ask as above. */
bool x11_ping_is_at_rest(struct x11_ping *self, uint64_t sent_us);
