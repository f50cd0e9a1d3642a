#include "stream/pacer.h"

#include "util/base.h"

enum {
    INTERVAL_US = 15000, /* a little over 60 Hz, so that a steady 60 is never held back */
    BURST = 3,           /* programs often draw one change in two or three steps */
};

uint64_t pacer_wait_us(const struct pacer *self, uint64_t now_us)
{
    uint64_t credit_until_us = now_us + (uint64_t)(BURST - 1) * INTERVAL_US;
    return self->paid_until_us - MIN(self->paid_until_us, credit_until_us);
}

void pacer_on_capture(struct pacer *self, uint64_t now_us)
{
    self->paid_until_us = MAX(self->paid_until_us, now_us) + INTERVAL_US;
}

void pacer_on_input(struct pacer *self, uint64_t now_us)
{
    self->paid_until_us = MIN(self->paid_until_us, now_us + INTERVAL_US);
}
