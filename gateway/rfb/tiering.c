#include "rfb/tiering.h"

#include "util/clock.h"

#define PERIOD_US (300 * MILLISECOND_US) /* several round trips of a poor link */
#define FIRST_WAIT_US SECOND_US
#define TRIAL_US (3 * SECOND_US)

enum {
    FULL_PERCENT = 85,
    FULL_IN_TURN_PERCENT = 55,
    /* When a window holds only a frame or two, a full link still idles between them. */
    FULL_WHILE_SKIPPING_PERCENT = 65,
    MAX_FAILURES = 5, /* half a minute */
};

static void lower(struct tiering *self, uint64_t now_us)
{
    if (self->raised_us > self->lowered_us)
        self->failures =
            now_us - self->raised_us < TRIAL_US ? MIN(self->failures + 1, MAX_FAILURES) : 0;
    self->lowered_us = now_us;
    self->tier++;
}

void tiering_on_frame(struct tiering *self, bool has_skipped)
{
    self->frames++;
    self->skipped_frames += has_skipped;
}

void tiering_update(struct tiering *self, uint64_t busy_us, bool asks_in_turn, uint64_t now_us)
{
    uint64_t elapsed_us = now_us - self->period_start_us;
    if (elapsed_us < PERIOD_US)
        return;
    uint64_t percent = 100 * (busy_us - MIN(busy_us, self->busy_before_us)) / elapsed_us;
    uint64_t full_percent = asks_in_turn ? FULL_IN_TURN_PERCENT : FULL_PERCENT;
    unsigned before = self->tier;
    bool has_waited = now_us - self->lowered_us >= FIRST_WAIT_US << self->failures;
    bool is_full = percent >= full_percent || (percent >= FULL_WHILE_SKIPPING_PERCENT &&
                                               3 * self->skipped_frames > self->frames);

    if (!self->is_settling && is_full && self->tier + 1 < TIER_COUNT) {
        lower(self, now_us);
    } else if (!self->is_settling && percent < full_percent * 2 / 5 && self->tier > 0 &&
               has_waited) {
        self->raised_us = now_us;
        self->tier--;
    }
    self->is_settling = self->tier != before;
    self->period_start_us = now_us;
    self->frames = self->skipped_frames = 0;
    self->busy_before_us = busy_us;
}
