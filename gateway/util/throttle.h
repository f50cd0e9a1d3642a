/* util/throttle.h: allows a burst, and then one an interval. */
#pragma once

#include "util/base.h"

struct throttle {
    uint64_t interval_us;
    unsigned burst;
    uint64_t paid_until_us; /* each use moves this on by one interval */
};

/* 0 for now. */
uint64_t throttle_wait_us(const struct throttle *self, uint64_t now_us);
void throttle_use(struct throttle *self, uint64_t now_us);

/* Uses it if that needs no wait, and returns whether it did. */
bool throttle_try(struct throttle *self, uint64_t now_us);

/* Whatever came before, allows `count` uses at once. At most the burst. */
void throttle_grant(struct throttle *self, unsigned count, uint64_t now_us);
