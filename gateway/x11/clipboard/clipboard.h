/*
 * x11/clipboard/clipboard.h: the sandbox's clipboard: its owner, and its text or image.
 *
 * They are fetched without ever waiting. A copy that has both counts as text.
 */
#pragma once

#include "display/clipboard.h"
#include "x11/clipboard/traces.h"

struct x11_clipboard {
    struct x11_connection *connection;
    const xcb_atom_t *atoms;
    uint8_t owner_event;
    struct x11_selection_owner selection;
    struct x11_traces traces;
    loop_callback *on_fetched; /* with or without the text */
    void *context;

    xcb_window_t owner; /* XCB_NONE if it has none, is ours, or had one before we came */
    bool was_copied;    /* its last owner is another program, even if that copy has been wiped */
    enum clipboard_state state;
    struct blob *text;   /* valid UTF-8, once known; empty if the clipboard holds no text */
    bool is_what_we_set; /* see display/clipboard.h */
    bool wants_image;    /* if this fetch finds no text */
    enum clipboard_state image_state;
    struct blob *image; /* a PNG file, or NULL */

    xcb_window_t requestor; /* a new one for each fetch, so that a late answer goes nowhere */
    xcb_window_t retired;
    xcb_atom_t target; /* that was asked for: UTF8_STRING, COMPOUND_TEXT, STRING, then image/png */
    xcb_atom_t type;   /* of what was received, which some owners choose for themselves */
    unsigned request;
    bool is_in_pieces;
    struct buffer received;
    struct timer timeout;
};

/*
 * Starts to follow who owns the clipboard. Call it after x11_cursor_init, which has
 * greeted XFixes, and after x11_capture_init. Blocks.
 */
void x11_clipboard_init(struct x11_clipboard *self, struct x11_connection *connection,
                        const xcb_atom_t *atoms);
void x11_clipboard_destroy(struct x11_clipboard *self);

/*
 * Handles an X event, and returns whether the clipboard's owner changed. `input_lingers` says that
 * programs may still be acting on the input of a private turn.
 */
bool x11_clipboard_on_event(struct x11_clipboard *self, const xcb_generic_event_t *event,
                            bool input_lingers);

/*
 * Starts to fetch the text, unless it is known or on its way. `on_fetched` follows. If there is no
 * text, `or_image` goes on to look for an image, and `on_fetched` follows once more.
 */
void x11_clipboard_fetch(struct x11_clipboard *self, bool or_image);

/*
 * Takes our own clip off the clipboard and the primary selection, or with `whoever_owns_it`
 * wipes every selection and cut buffer. The caller flushes.
 */
void x11_clipboard_wipe(struct x11_clipboard *self, bool whoever_owns_it);
