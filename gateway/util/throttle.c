#include "util/throttle.h"

/* How far ahead `paid_until_us` may be while `count` uses are still allowed. */
static uint64_t credit_until_us(const struct throttle *self, unsigned count, uint64_t now_us)
{
    return now_us + (self->burst - count) * self->interval_us;
}

uint64_t throttle_wait_us(const struct throttle *self, uint64_t now_us)
{
    return self->paid_until_us - MIN(self->paid_until_us, credit_until_us(self, 1, now_us));
}

void throttle_use(struct throttle *self, uint64_t now_us)
{
    self->paid_until_us = MAX(self->paid_until_us, now_us) + self->interval_us;
}

bool throttle_try(struct throttle *self, uint64_t now_us)
{
    if (throttle_wait_us(self, now_us) > 0)
        return false;
    throttle_use(self, now_us);
    return true;
}

void throttle_grant(struct throttle *self, unsigned count, uint64_t now_us)
{
    self->paid_until_us = MIN(self->paid_until_us, credit_until_us(self, count, now_us));
}
