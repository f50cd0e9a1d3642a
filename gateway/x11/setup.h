/* x11/setup.h: preparing an X server that we have just started. Everything here blocks. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

enum {
    X11_COOKIE_SIZE = 16
};

/* Writes an authority file's content, which makes a server admit only those who know the cookie. */
void x11_put_authority(struct buffer *out, const uint8_t cookie[static X11_COOKIE_SIZE]);

/* Lets every program of our own user in without the cookie, so that `DISPLAY=:1 xterm` works. */
bool x11_admit_own_user(const char *display, const uint8_t cookie[static X11_COOKIE_SIZE],
                        struct error *error);

/* Returns when a window manager has announced itself, or after a few seconds without one. */
void x11_wait_for_window_manager(const char *display);
