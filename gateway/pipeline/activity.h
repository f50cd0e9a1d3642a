/* pipeline/activity.h: which pixels have changed lately. All the others are at rest. */
#pragma once

#include "screen/delta.h"

/* A pixel rests after one or two periods: longer than any video's frame, too short to read in. */
enum {
    ACTIVITY_PERIOD_US = 110000
};

struct activity {
    region_t this_period;
    region_t both_periods; /* this one and the one before */
    uint64_t period_end_us;
};

void activity_init(struct activity *self);
void activity_destroy(struct activity *self);
void activity_add(struct activity *self, const struct delta *change, uint64_t now_us);
const region_t *activity_moving(struct activity *self, uint64_t now_us);
