/*
 * rfb/congestion.h: whether one viewer's link can take another update right now.
 *
 * A fence after an update is a ping that also covers the viewer's decoding. The lowest round trip
 * is the link's own; anything above it is queueing, and the window of unanswered bytes is sized to
 * keep that short. A frame that waits in a queue is stale by the time it is seen, so it is better
 * never sent.
 */
#pragma once

#include "util/base.h"

/* The most unanswered fences: one for every frame, over a round trip of a second. */
enum {
    CONGESTION_MAX_PINGS = 64
};

struct congestion {
    struct ping {
        uint64_t sent_us;
        size_t bytes;     /* since the ping before */
        size_t in_flight; /* when it was sent, its own bytes included */
        size_t spare;     /* of `bytes`: those that could have waited */
    } pings[CONGESTION_MAX_PINGS];
    unsigned oldest;
    unsigned count;

    uint64_t base_rtt_us; /* 0 until the first answer */
    uint64_t last_rtt_us;
    size_t window;
    size_t in_flight;
    size_t since_ping; /* the part of `in_flight` that no fence follows yet */
    size_t spare_since_ping;
    uint64_t pinged_at_us;
    uint64_t
        ping_gap_us; /* set by the owner: sooner than this, only a filling window gets a fence */
    uint64_t answered_us;
    uint64_t busy_us; /* in all, that the link has spent on bytes that could not wait */
};

void congestion_init(struct congestion *self);

/* Records an update that was sent while there was room. Returns whether a fence is to follow it. */
bool congestion_on_sent(struct congestion *self, size_t bytes, uint64_t now_us);

/*
 * Records that this many bytes of an update only fill capacity that was spare. Call it
 * before congestion_on_sent.
 */
void congestion_on_spare(struct congestion *self, size_t bytes);

/* Records a fence that is sent on its own. Call it only while there is room. */
void congestion_on_ping(struct congestion *self, uint64_t now_us);

/* Records the answer to the oldest fence. An answer that we never asked for does nothing. */
void congestion_on_fence(struct congestion *self, uint64_t now_us);

/*
 * Records, for a viewer without fences, that all but the last `unacknowledged` bytes
 * have reached its machine.
 */
void congestion_on_acknowledged(struct congestion *self, size_t unacknowledged, uint64_t now_us);

/*
 * Whether the link can take another update now. This turns from false to true only in
 * congestion_on_fence, so nobody needs a timer.
 */
bool congestion_has_room(const struct congestion *self, uint64_t now_us);

/* How many bytes could be sent now without delaying the next frame. */
size_t congestion_spare_bytes(const struct congestion *self);
