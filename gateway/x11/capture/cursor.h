/* x11/capture/cursor.h: follows the pointer's picture through XFixes. */
#pragma once

#include "screen/cursor.h"
#include "x11/core/connection.h"

struct x11_cursor {
    struct x11_connection *connection;
    uint8_t notify_event;
    struct cursor cursor;
    bool outdated;
    bool fetching;
};

/* Asks XFixes to report changes of the cursor, and fails without that extension. Blocks. */
bool x11_cursor_init(struct x11_cursor *self, struct x11_connection *connection,
                     struct error *error);
void x11_cursor_destroy(struct x11_cursor *self);
void x11_cursor_on_event(struct x11_cursor *self, const xcb_generic_event_t *event);

/* Drops the picture, and any that is on its way, so that the next one is no older than now. */
void x11_cursor_forget(struct x11_cursor *self);

/* Fetches the picture if it has changed. The new one shows as a new `cursor.serial`. */
void x11_cursor_refresh(struct x11_cursor *self);
