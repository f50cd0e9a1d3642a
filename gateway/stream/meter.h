/* stream/meter.h: how many bytes a second a viewer has been taking lately. */
#pragma once

#include "util/clock.h"

/* The bytes of this second and of the last. All zero has counted nothing. */
struct meter {
    uint64_t second; /* of the clock, that `this_second` is for */
    uint64_t this_second;
    uint64_t last_second;
};

static inline struct meter meter_at(struct meter self, uint64_t now_us)
{
    uint64_t second = now_us / SECOND_US;
    if (second == self.second)
        return self;
    return (struct meter){second, 0, second == self.second + 1 ? self.this_second : 0};
}

static inline void meter_add(struct meter *self, uint64_t bytes, uint64_t now_us)
{
    *self = meter_at(*self, now_us);
    self->this_second += bytes;
}

/* The bytes in the second that ends now, taking the clock's last second to have been even. */
static inline uint64_t meter_rate(const struct meter *self, uint64_t now_us)
{
    struct meter now = meter_at(*self, now_us);
    return now.this_second + now.last_second * (SECOND_US - now_us % SECOND_US) / SECOND_US;
}
