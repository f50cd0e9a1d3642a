#include "rfb/congestion.h"

#include <assert.h>

#include "util/clock.h"

#define FIRST_WINDOW (64 * KIB) /* a tenth of a second on a poor link */
#define MIN_WINDOW (8 * KIB)    /* a line of scrolled text */
#define MAX_WINDOW (8 * MIB)    /* a gigabit link across an ocean */
#define SMALL_UPDATE (4 * KIB)  /* takes no time to speak of to send and to decode */

/* Each answer wakes us, which costs as much as a small update does, so those share a fence. */
#define PING_INTERVAL_US (45 * MILLISECOND_US)
#define MAX_BETWEEN_PINGS (32 * KIB)

/* A frame and a half: enough to keep the link busy, too little to feel. */
#define WANTED_QUEUE_US (25 * MILLISECOND_US)

/* A viewer this late has stalled, or decodes slowly, and more bytes would only pile up. */
#define STALLED_US (100 * MILLISECOND_US)

void congestion_init(struct congestion *self)
{
    *self = (struct congestion){.window = FIRST_WINDOW};
}

void congestion_on_ping(struct congestion *self, uint64_t now_us)
{
    assert(self->count < CONGESTION_MAX_PINGS);
    self->pings[(self->oldest + self->count++) % CONGESTION_MAX_PINGS] =
        (struct ping){now_us, self->since_ping, self->in_flight};
    self->since_ping = 0;
    self->pinged_at_us = now_us;
}

bool congestion_on_sent(struct congestion *self, size_t bytes, uint64_t now_us)
{
    self->in_flight += bytes;
    self->since_ping += bytes;
    bool is_due = self->since_ping >= MIN(self->window / 4, MAX_BETWEEN_PINGS) ||
                  now_us - self->pinged_at_us >= PING_INTERVAL_US;
    if (is_due)
        congestion_on_ping(self, now_us);
    return is_due;
}

static void update_base(struct congestion *self, const struct ping *ping, uint64_t rtt_us)
{
    if (self->base_rtt_us == 0 || rtt_us < self->base_rtt_us)
        self->base_rtt_us = rtt_us;
    else if (ping->in_flight == ping->bytes && ping->bytes <= SMALL_UPDATE)
        /* Nothing of ours was ahead of it, so the route itself has become longer. */
        self->base_rtt_us += (rtt_us - self->base_rtt_us) / 8;
}

void congestion_on_fence(struct congestion *self, uint64_t now_us)
{
    if (self->count == 0)
        return;
    struct ping ping = self->pings[self->oldest];
    self->oldest = (self->oldest + 1) % CONGESTION_MAX_PINGS;
    self->count--;
    self->in_flight -= ping.bytes;

    uint64_t rtt_us = MAX(now_us - ping.sent_us, 1);
    self->last_rtt_us = rtt_us;
    update_base(self, &ping, rtt_us);

    /* The link moved ping.in_flight bytes in rtt_us, so it moves this many in the time we allow. */
    uint64_t allowed_us = self->base_rtt_us + WANTED_QUEUE_US;
    size_t proven = (size_t)(ping.in_flight * allowed_us / rtt_us);
    if (rtt_us <= allowed_us)
        self->window = MAX(self->window, MIN(proven, 4 * ping.in_flight));
    else if (proven > self->window)
        self->window = proven;
    else /* by steps, since one late answer may be a pause in the browser and not the link */
        self->window -= (self->window - proven) / 4;
    self->window = CLAMP(self->window, MIN_WINDOW, MAX_WINDOW);
}

bool congestion_has_room(const struct congestion *self, uint64_t now_us)
{
    if (self->count >= 2 &&
        now_us - self->pings[self->oldest].sent_us > self->base_rtt_us + STALLED_US)
        return false;
    /* The window may have shrunk below what no fence follows, and then no answer would open it. */
    return self->count == 0 ||
           (self->count < CONGESTION_MAX_PINGS && self->in_flight < self->window);
}

size_t congestion_spare_bytes(const struct congestion *self)
{
    return self->window - MIN(self->in_flight, self->window);
}
