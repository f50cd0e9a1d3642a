/*
 * net/linger.h: lets a peer read our last words.
 *
 * Closing a socket while the peer still sends makes the kernel reset the connection, and the peer
 * then loses what it had not read: the 413 for its upload, or the reason why its link ended. So a
 * copy of the descriptor stays open, throwing input away, until the peer hangs up as well.
 */
#pragma once

#include "util/loop.h"

struct lingering {
    struct loop *loop;
    TAILQ_HEAD(, lingerer) all;
    unsigned count;
};

void lingering_init(struct lingering *self, struct loop *loop);
void lingering_destroy(struct lingering *self);

/* Takes `fd`, to which nothing more will be written, and keeps it open for the peer to hang up. */
void lingering_add(struct lingering *self, int fd);
