/* util/histogram.h: how many durations fell into each of a few ranges. */
#pragma once

#include "util/base.h"

enum {
    HISTOGRAM_BOUNDS = 13 /* up to 2 s */
};

/* A count for each range, and the sum of the durations. All zero has counted nothing. */
struct histogram {
    uint64_t counts[HISTOGRAM_BOUNDS + 1]; /* the last is for all that is longer */
    uint64_t sum_us;
};

static inline uint64_t histogram_bound_us(int index)
{
    return UINT64_C(500) << index;
}

static inline void histogram_add(struct histogram *self, uint64_t duration_us)
{
    int index = 0;
    while (index < HISTOGRAM_BOUNDS && duration_us > histogram_bound_us(index))
        index++;
    self->counts[index]++;
    self->sum_us += duration_us;
}
