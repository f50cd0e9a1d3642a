/*
 * rfb/tiering.h: which of a few shared qualities a viewer's link can carry at the full frame rate.
 *
 * It goes by how much of the time the link is busy. Each tier takes about half the bytes of the one
 * before, and only in the last does the congestion window go on to cost frames.
 */
#pragma once

#include "util/base.h"

enum {
    TIER_COUNT = 4
};

/* One viewer's tier and its recent history. All zero starts at the best tier. */
struct tiering {
    unsigned tier;
    uint64_t period_start_us;
    uint64_t busy_before_us; /* the link's total when the period began */
    unsigned frames;         /* of the screen, in this period */
    unsigned skipped_frames;
    bool is_settling; /* the period after a change has the old tier's bytes in it */
    uint64_t raised_us;
    uint64_t lowered_us;
    unsigned failures; /* raises that did not hold; each doubles the wait for the next */
};

/* Counts a new frame of the screen, and whether the one before it is still owed. */
void tiering_on_frame(struct tiering *self, bool has_skipped);

/*
 * Raises or lowers the tier, given the link's total busy time. `asks_in_turn` is for a viewer that
 * asks for each update in turn, and so leaves its link idle for a round trip between them.
 */
void tiering_update(struct tiering *self, uint64_t busy_us, bool asks_in_turn, uint64_t now_us);
