#include "pipeline/activity.h"

enum {
    MAX_BOXES = 32
};

void activity_init(struct activity *self)
{
    *self = (struct activity){region_empty(), region_empty(), 0};
}

void activity_destroy(struct activity *self)
{
    region_destroy(&self->this_period);
    region_destroy(&self->both_periods);
}

const region_t *activity_moving(struct activity *self, uint64_t now_us)
{
    if (now_us >= self->period_end_us + ACTIVITY_PERIOD_US) {
        region_clear(&self->this_period);
        self->period_end_us = now_us;
    }
    if (now_us >= self->period_end_us) {
        region_destroy(&self->both_periods);
        self->both_periods = self->this_period;
        self->this_period = region_empty();
        self->period_end_us += ACTIVITY_PERIOD_US;
    }
    return &self->both_periods;
}

void activity_add(struct activity *self, const struct delta *change, uint64_t now_us)
{
    activity_moving(self, now_us);
    delta_add_extent(change, &self->this_period);
    region_simplify(&self->this_period, MAX_BOXES);
    region_add(&self->both_periods, &self->this_period);
}
