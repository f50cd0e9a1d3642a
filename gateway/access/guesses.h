/*
 * access/guesses.h: keeps the guessing of VNC passwords slow, without one guesser shutting out all.
 *
 * A wrong password counts against its client, against the peer that it came through, and against
 * the gateway. Each of those allows more than the one before, so no one client can use up a proxy's
 * share, and no one peer the gateway's, whatever clients it claims to pass on.
 */
#pragma once

#include "util/source.h"
#include "util/throttle.h"

enum {
    /* More than the gateway's own limit lets be in debt at once, so none is forgotten early. */
    GUESSERS_KEPT = 256
};

struct guesser {
    struct source source;
    struct throttle throttle;
};

struct guesses {
    struct guesser clients[GUESSERS_KEPT];
    struct guesser peers[GUESSERS_KEPT];
    struct throttle all;
};

void guesses_init(struct guesses *self);

/* Whether a password from this source may be looked at now. */
bool guesses_allow(struct guesses *self, struct source source, uint64_t now_us);
void guesses_note_wrong(struct guesses *self, struct source source, uint64_t now_us);
