/*
 * x11/window/tree_watcher.h: keeps a tree of the windows, renewed on request.
 *
 * A scan is a chain of questions that depend on each other, so it has a thread and a connection of
 * its own, where it may wait for each answer.
 */
#pragma once

#include "display/window_tree.h"
#include "util/workers.h"
#include "x11/core/atoms.h"

struct x11_tree_watcher {
    struct x11_connection connection;
    xcb_atom_t atoms[ATOM_COUNT];
    struct workers worker;
    struct job job;
    struct window_tree *job_result;
    struct timer next;
    loop_callback *on_tree; /* NULL unless it is started */
    void *context;

    struct window_tree *tree; /* the newest; NULL before the first */
    uint64_t started;         /* scans, so far */
    uint64_t finished;
    uint64_t wanted;
    uint64_t not_before_us;
};

/* Opens the tree watcher's own connection to the display. Blocks. */
bool x11_tree_watcher_init(struct x11_tree_watcher *self, const char *display, struct error *error);
void x11_tree_watcher_start(struct x11_tree_watcher *self, struct loop *loop,
                            loop_callback *on_tree, void *context);
void x11_tree_watcher_destroy(struct x11_tree_watcher *self);

/* Asks for a scan that begins after now. It is done once `finished` has reached the result. */
uint64_t x11_tree_watcher_scan(struct x11_tree_watcher *self);

/* Asks for a scan in a moment, for a caller that waits for a change and asks after each scan. */
void x11_tree_watcher_scan_later(struct x11_tree_watcher *self);
