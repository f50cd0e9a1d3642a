/* x11/setup.h: preparing an X server for its programs. These functions block. */
#pragma once

#include <sys/types.h>
#include <xcb/xcb.h>

#include "util/buffer.h"
#include "util/error.h"

enum {
    X11_COOKIE_SIZE = 16
};

/* Writes an authority file's content, which makes a server admit only those who know the cookie. */
void x11_put_authority(struct buffer *out, const uint8_t cookie[static X11_COOKIE_SIZE]);

/* Asks that every program of a user be let in without the cookie. This one does not block. */
xcb_void_cookie_t x11_admit_user(xcb_connection_t *xcb, uid_t uid);

/* Lets a user in through a connection of its own, so that their `DISPLAY=:1 xterm` works. */
bool x11_admit_with_cookie(const char *display, const uint8_t cookie[static X11_COOKIE_SIZE],
                           uid_t uid, struct error *error);

/* Returns when a window manager has announced itself, or after a few seconds without one. */
void x11_wait_for_window_manager(const char *display);
