/*
 * pipeline/pace.h: when the next capture may start.
 *
 * A fixed tick would delay every change by half a frame. So a change is captured at once, and only
 * a program that draws faster than the limits allow is held back, to evenly spaced frames.
 */
#pragma once

#include "util/throttle.h"

/* The limits on capturing. 0 is the usual rate, and no limit on the processor. */
struct pace_limits {
    unsigned max_fps;
    unsigned max_cpu_percent; /* of one core */
};

struct pace {
    struct throttle frames;
    unsigned max_cpu_percent;
    uint64_t cpu_us;        /* the process's, at the last look */
    uint64_t paid_until_us; /* when that will have been within the limit */
    bool is_waiting;
    unsigned echoes; /* captures that may go ahead all the same */
};

void pace_init(struct pace *self, struct pace_limits limits);

/*
 * Counts a capture and returns 0 if one may start now, or else returns how long to wait. `cpu_us`
 * matters only under a limit on the processor.
 */
uint64_t pace_take(struct pace *self, uint64_t cpu_us, uint64_t now_us);

/* Lets the next captures start at once, so that a press's echo never waits behind an animation. */
void pace_on_input(struct pace *self, uint64_t now_us);
