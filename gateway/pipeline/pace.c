#include "pipeline/pace.h"

#include "util/clock.h"

#define USUAL_INTERVAL_US 15000 /* a little over 60 Hz, so that a steady 60 is never held back */
#define CPU_CREDIT_US (50 * MILLISECOND_US) /* an idle gateway answers a change at once */
#define MAX_CPU_WAIT_US SECOND_US /* other work counts too, and must not freeze the picture */

enum {
    BURST = 3, /* programs often draw one change in two or three steps */
    ECHOES = 2,
};

void pace_init(struct pace *self, struct pace_limits limits)
{
    *self = (struct pace){
        .frames = {limits.max_fps ? SECOND_US / limits.max_fps : USUAL_INTERVAL_US, BURST, 0},
        .max_cpu_percent = limits.max_cpu_percent};
}

static uint64_t cpu_wait_us(struct pace *self, uint64_t cpu_us, uint64_t now_us)
{
    if (!self->max_cpu_percent)
        return 0;
    self->paid_until_us =
        MIN(self->paid_until_us + (cpu_us - self->cpu_us) * 100 / self->max_cpu_percent,
            now_us + MAX_CPU_WAIT_US);
    self->paid_until_us = MAX(self->paid_until_us + CPU_CREDIT_US, now_us) - CPU_CREDIT_US;
    self->cpu_us = cpu_us;
    return self->echoes ? 0 : self->paid_until_us - MIN(self->paid_until_us, now_us);
}

uint64_t pace_take(struct pace *self, uint64_t cpu_us, uint64_t now_us)
{
    /* A waiting frame is not charged, or work that never lets up would put it off for ever. */
    uint64_t for_cpu_us = cpu_wait_us(self, self->is_waiting ? self->cpu_us : cpu_us, now_us);
    uint64_t wait_us = MAX(throttle_wait_us(&self->frames, now_us), for_cpu_us);
    self->is_waiting = wait_us > 0;
    if (wait_us == 0) {
        throttle_use(&self->frames, now_us);
        self->echoes -= self->echoes > 0;
    }
    return wait_us;
}

void pace_on_input(struct pace *self, uint64_t now_us)
{
    throttle_grant(&self->frames, ECHOES, now_us);
    self->echoes = ECHOES;
}
