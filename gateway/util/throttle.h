/* util/throttle.h: allows a burst, and then one an interval. */
#pragma once

#include "util/base.h"

struct throttle {
    uint64_t interval_us;
    unsigned burst;
    uint64_t paid_until_us; /* each use moves this on by one interval */
};

/* How long it is until the next use is allowed; 0 if it is allowed now. */
uint64_t throttle_wait_us(const struct throttle *self, uint64_t now_us);
void throttle_use(struct throttle *self, uint64_t now_us);

/* Counts a use if one is allowed now, and returns whether it did. */
bool throttle_try(struct throttle *self, uint64_t now_us);

/* Allows `count` uses at once, whatever came before. `count` is at most the burst. */
void throttle_grant(struct throttle *self, unsigned count, uint64_t now_us);
