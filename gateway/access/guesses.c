#include "access/guesses.h"

#include "util/clock.h"

void guesses_init(struct guesses *self)
{
    /* A client may make a typist's few mistakes. In all, 345,600 a day meet 2 * 10^14 passwords. */
    for (int i = 0; i < GUESSERS_KEPT; i++) {
        self->clients[i] = (struct guesser){.throttle = {.interval_us = 2 * SECOND_US, .burst = 5}};
        self->peers[i] = (struct guesser){.throttle = {.interval_us = SECOND_US, .burst = 15}};
    }
    self->all = (struct throttle){.interval_us = SECOND_US / 4, .burst = 60};
}

/* Finds the source's throttle. A new source gets the one whose debt was paid off longest ago. */
static struct throttle *throttle_of(struct guesser guessers[static GUESSERS_KEPT],
                                    struct source source)
{
    struct guesser *idlest = guessers;
    for (struct guesser *guesser = guessers; guesser < guessers + GUESSERS_KEPT; guesser++) {
        if (source_equal(guesser->source, source))
            return &guesser->throttle;
        if (guesser->throttle.paid_until_us < idlest->throttle.paid_until_us)
            idlest = guesser;
    }
    idlest->source = source;
    return &idlest->throttle;
}

static struct throttle *throttle_of_peer(struct guesses *self, struct source source)
{
    return throttle_of(self->peers, (struct source){.peer = source.peer});
}

bool guesses_allow(struct guesses *self, struct source source, uint64_t now_us)
{
    return throttle_wait_us(throttle_of(self->clients, source), now_us) == 0 &&
           throttle_wait_us(throttle_of_peer(self, source), now_us) == 0 &&
           throttle_wait_us(&self->all, now_us) == 0;
}

void guesses_note_wrong(struct guesses *self, struct source source, uint64_t now_us)
{
    throttle_use(throttle_of(self->clients, source), now_us);
    throttle_use(throttle_of_peer(self, source), now_us);
    throttle_use(&self->all, now_us);
}
