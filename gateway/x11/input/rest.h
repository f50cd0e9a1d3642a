/*
 * x11/input/rest.h: learns whether a window's program has come to rest, by its processes.
 *
 * A ping cannot tell that. Some programs take none, and a browser answers one while its page has
 * yet to handle the keys before it. The X server and the window manager have to be at rest too,
 * since the program may be waiting for them. Processes that this one cannot see count as resting.
 */
#pragma once

#include "util/process_rest.h"
#include "util/workers.h"
#include "x11/core/connection.h"

/* Who has to be at rest. Each is wider than the one before, and all take in the X server. */
enum x11_rest_scope {
    X11_REST_OF_MANAGER,
    X11_REST_OF_PROGRAM,
    X11_REST_OF_CHILDREN,
    X11_REST_SCOPES,
};

struct x11_rest {
    struct x11_connection *connection;
    xcb_atom_t pid_atom;
    xcb_atom_t manager_atom;
    xcb_atom_t fluxbox_pid_atom;
    struct workers worker; /* started at first use */
    pid_t server;

    /* The look that is under way, if `is_looking`. */
    bool is_looking;
    uint64_t began_us;
    enum x11_rest_scope scope;
    pid_t program;
    pid_t manager;
    struct job job;
    bool has_rested;

    uint64_t rested_after_us[X11_REST_SCOPES]; /* when the last look began that found rest */
};

/* Looks up the atoms. Blocks. */
void x11_rest_init(struct x11_rest *self, struct x11_connection *connection);
void x11_rest_destroy(struct x11_rest *self);

/*
 * Whether the window's program has been seen at rest since that time. If not, it is looked at: ask
 * again after any reply. The caller flushes.
 */
bool x11_rest_seen_since(struct x11_rest *self, uint64_t since_us, xcb_window_t window,
                         enum x11_rest_scope scope);
