/* x11/clipboard/clipboard.h: the sandbox's clipboard: who owns it, and its text, fetched without
 * ever waiting. */
#pragma once

#include "display/clipboard.h"
#include "x11/clipboard/selection_owner.h"

struct x11_clipboard {
    struct x11_connection *connection;
    const xcb_atom_t *atoms;
    uint8_t owner_event;
    struct x11_selection_owner selection;
    loop_callback *on_fetched; /* with or without the text */
    void *context;

    xcb_window_t owner; /* XCB_NONE if it has none, or had one before we came */
    enum clipboard_state state;
    struct blob *text; /* valid UTF-8, once known; empty if the clipboard holds no text */

    xcb_window_t requestor; /* a new one for each fetch, so that a late answer goes nowhere */
    xcb_window_t retired;
    xcb_atom_t target;
    unsigned request;
    bool is_in_pieces;
    struct buffer received;
    struct timer timeout;
};

/* Blocks. After x11_cursor_init, which has greeted XFixes. */
void x11_clipboard_init(struct x11_clipboard *self, struct x11_connection *connection,
                        const xcb_atom_t *atoms);
void x11_clipboard_destroy(struct x11_clipboard *self);

/* Returns whether the owner changed. */
bool x11_clipboard_on_event(struct x11_clipboard *self, const xcb_generic_event_t *event);

/* Does nothing while the text is known or on its way. */
void x11_clipboard_fetch(struct x11_clipboard *self);

/* Takes our own text off the clipboard and the primary selection, or anyone's. The caller flushes.
 */
void x11_clipboard_wipe(struct x11_clipboard *self, bool whoever_owns_it);
