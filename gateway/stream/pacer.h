/*
 * stream/pacer.h: how soon the next capture may start.
 *
 * A fixed tick would delay every change by half a frame. This lets a change through at once, and
 * holds back only a program that draws faster than anyone can see.
 */
#pragma once

#include <stdint.h>

/* All zero is a pacer that has been idle. */
struct pacer {
    uint64_t paid_until_us; /* each capture moves this on by one interval */
};

/* 0 for now. */
uint64_t pacer_wait_us(const struct pacer *self, uint64_t now_us);
void pacer_on_capture(struct pacer *self, uint64_t now_us);

/* A person pressed something, and its echo must not wait behind an animation. */
void pacer_on_input(struct pacer *self, uint64_t now_us);
