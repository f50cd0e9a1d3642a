/* stream/metrics.h: what the stream counts for /metrics. The broadcast and the encoder count their
 * own. */
#pragma once

#include "util/histogram.h"

struct metrics {
    uint64_t bytes_sent;
    uint64_t refused_keys;
    uint64_t control_changes;
    struct histogram round_trips;
};
