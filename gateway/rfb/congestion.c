#include "rfb/congestion.h"

#include <assert.h>

#include "util/clock.h"

#define FIRST_WINDOW (64 * KIB) /* a tenth of a second on a poor link */
#define MIN_WINDOW (8 * KIB)    /* a line of scrolled text */
#define MAX_WINDOW (8 * MIB)    /* a gigabit link across an ocean */
#define SMALL_UPDATE (4 * KIB)  /* takes no time to speak of to send and to decode */
/* In bytes a second. A few bytes that take longer met jitter, not a full link. */
#define SLOWEST_RATE (32 * KIB)

/* How long small updates share a fence: an answer wakes us, and costs as much as one of them. */
#define PING_INTERVAL_US (45 * MILLISECOND_US)

/* The queueing to aim for, a frame and a half: enough to keep the link busy, too little to feel. */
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
        (struct ping){now_us, self->since_ping, self->in_flight, self->spare_since_ping};
    self->since_ping = self->spare_since_ping = 0;
    self->pinged_at_us = now_us;
}

void congestion_on_spare(struct congestion *self, size_t bytes)
{
    self->spare_since_ping += bytes;
}

bool congestion_on_sent(struct congestion *self, size_t bytes, uint64_t now_us)
{
    self->in_flight += bytes;
    self->since_ping += bytes;
    /* A fence times only the update before it, so each that takes any time gets its own. */
    bool is_due = bytes > SMALL_UPDATE || self->since_ping >= self->window / 4 ||
                  now_us - self->pinged_at_us >= PING_INTERVAL_US;
    is_due &=
        now_us - self->pinged_at_us >= self->ping_gap_us || self->since_ping >= self->window / 2;
    /* A size and a picture are sent after one check for room, so the pings may be full by now. */
    is_due &= self->count < CONGESTION_MAX_PINGS;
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

/*
 * How long the link spent on a ping's bytes. It turned to them when they came, or when it had
 * finished those before.
 */
static uint64_t time_spent_on(const struct congestion *self, const struct ping *ping,
                              uint64_t now_us)
{
    return now_us - MIN(MAX(ping->sent_us + self->base_rtt_us, self->answered_us), now_us);
}

static void add_busy_time(struct congestion *self, const struct ping *ping, uint64_t spent_us)
{
    if (ping->bytes >= self->window) /* nothing could follow it until it was answered */
        spent_us += self->base_rtt_us;
    spent_us = MIN(spent_us, ping->bytes * SECOND_US / SLOWEST_RATE);
    if (ping->bytes > 0)
        self->busy_us += spent_us * (ping->bytes - MIN(ping->spare, ping->bytes)) / ping->bytes;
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
    uint64_t spent_us = time_spent_on(self, &ping, now_us);
    bool found_link_idle = self->answered_us <= ping.sent_us + self->base_rtt_us;
    self->answered_us = now_us;
    add_busy_time(self, &ping, spent_us);

    /* The link moved ping.in_flight bytes in rtt_us, so it moves this many in the time we allow. */
    uint64_t allowed_us = self->base_rtt_us + WANTED_QUEUE_US;
    size_t proven = (size_t)(ping.in_flight * allowed_us / rtt_us);
    /* A large update that went alone was late through its own size, and shows the rate directly. */
    if (found_link_idle && spent_us > WANTED_QUEUE_US)
        proven = MAX(proven, (size_t)(ping.bytes * allowed_us / spent_us));
    if (rtt_us <= allowed_us)
        self->window = MAX(self->window, MIN(proven, 4 * ping.in_flight));
    else if (proven > self->window)
        self->window = proven;
    else /* by steps, since one late answer may be a pause in the browser and not the link */
        self->window -= (self->window - proven) / 4;
    self->window = CLAMP(self->window, MIN_WINDOW, MAX_WINDOW);
}

void congestion_on_acknowledged(struct congestion *self, size_t unacknowledged, uint64_t now_us)
{
    while (self->count > 0 && self->in_flight - self->pings[self->oldest].bytes >= unacknowledged)
        congestion_on_fence(self, now_us);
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
