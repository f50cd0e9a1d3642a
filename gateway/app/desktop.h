/* app/desktop.h: an X server, a window manager and a program, started and stopped together. */
#pragma once

#include <limits.h>

#include "util/process.h"

enum {
    DESKTOP_X_SERVER,
    DESKTOP_WINDOW_MANAGER,
    DESKTOP_PROGRAM,
    DESKTOP_PARTS
};

struct desktop_settings {
    const char *display; /* NULL for the first that is free */
    int width;
    int height;
    const char *const *program; /* its arguments, which end with NULL; there may be none */

    /* Of the window manager and the program, whose menus and terminals the agent can use. */
    const struct account *user; /* NULL for our own */
    const char *const *secrets; /* as in struct process_spec */
};

struct desktop {
    char display[16];
    char folder[PATH_MAX / 2]; /* for their settings; "" if it was not made */
    struct {
        const char *name;
        pid_t pid; /* 0 if it is not running */
    } parts[DESKTOP_PARTS];
};

/*
 * Starts the X server, the window manager and the program, from an all-zero `self`. Blocks until
 * the display can be used. Call desktop_stop even if it fails.
 */
bool desktop_start(struct desktop *self, const struct desktop_settings *settings,
                   struct error *error);
void desktop_stop(struct desktop *self);

/* Notes the exit of any child that is reaped. False if the desktop cannot go on without it. */
bool desktop_on_exit(struct desktop *self, pid_t pid, int status);
