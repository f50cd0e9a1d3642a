/*
 * x11/clipboard/traces.h: wipes what a private turn leaves in the selections and the cut buffers.
 *
 * A selection is wiped by taking it over with empty text: if it had no owner, a clipboard manager
 * would bring the last text back. A slow program may act on the turn's input after its end, so the
 * watch goes on for a while, and wipes those copies too.
 *
 * No function here flushes the connection: the caller does.
 */
#pragma once

#include <xcb/xfixes.h>

#include "x11/clipboard/selection_owner.h"

enum {
    X11_SELECTIONS = 3, /* CLIPBOARD, PRIMARY and SECONDARY */
    X11_NEWCOMERS = 16,
};

struct x11_traces {
    struct x11_connection *connection;
    const xcb_atom_t *atoms;
    struct x11_selection_owner blank; /* owns what has been wiped */
    xcb_window_t clock;               /* ours; a change of its property tells the server's time */

    struct x11_traced_selection {
        xcb_atom_t name;
        xcb_window_t last_copier; /* its last owner that was not ours */
        bool is_touched;          /* in the private turn */
        xcb_window_t reader;      /* that last asked us for its text, since it changed hands */
        bool read_nothing;
    } selections[X11_SELECTIONS];
    bool are_cut_buffers_touched;
    bool is_private;

    /* About the end of the last private turn. */
    unsigned awaited_ends; /* while not 0, events still come from before it */
    xcb_timestamp_t ended_at;
    uint64_t watch_until_us;
    xcb_window_t focus;
    xcb_window_t newcomers[X11_NEWCOMERS]; /* the last windows that were made since */
    unsigned next_newcomer;
};

/* Selects its events, and blocks. Call it after x11_capture_init, which replaces some. */
void x11_traces_init(struct x11_traces *self, struct x11_connection *connection,
                     const xcb_atom_t *atoms);
void x11_traces_destroy(struct x11_traces *self);

/* Begins a private turn, or ends one and wipes whatever was written during it. */
void x11_traces_set_private(struct x11_traces *self, bool is_private);

/* Wipes every selection and cut buffer, whoever wrote it and when. */
void x11_traces_wipe_all(struct x11_traces *self);

void x11_traces_on_event(struct x11_traces *self, const xcb_generic_event_t *event);

/*
 * Handles a selection's change of owner, and returns whether it was wiped as a late copy.
 * `input_lingers` says that programs may still be acting on the input of a private turn.
 */
bool x11_traces_on_owner(struct x11_traces *self, const xcb_xfixes_selection_notify_event_t *notice,
                         bool input_lingers);

/* Whether the window is another program's, and neither ours nor XCB_NONE. */
bool x11_traces_is_foreign(const struct x11_traces *self, xcb_window_t window);
