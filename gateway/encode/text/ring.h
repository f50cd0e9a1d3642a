/* encode/text/ring.h: hands out places in turn, so that the oldest make way. */
#pragma once

#include "util/base.h"

/* Takes `count` places, from the ring's start if too few are left, and returns the first. */
static inline uint32_t ring_take(uint32_t *next, uint32_t size, uint32_t count)
{
    uint32_t start = *next + count > size ? 0 : *next;
    *next = start + count;
    return start;
}

/* Takes one place. It passes over those that are spared, which uses that up. */
static inline uint32_t ring_take_unspared(uint32_t *next, uint32_t size, bool *is_spared)
{
    for (;;) {
        uint32_t place = ring_take(next, size, 1);
        if (!is_spared[place])
            return place;
        is_spared[place] = false;
    }
}
