/*
 * api/core/metrics.h: the one table of metrics, with the right that each needs.
 *
 * While the app lacks a metric's right, the metric stands still, and a counter never makes up for
 * that time. Leaving it out would not do: its step afterwards would tell how much was typed.
 */
#pragma once

#include "api/core/parts.h"

enum {
    METRICS_MAX = 32
};

/* A number, or else a histogram. */
struct metric_value {
    uint64_t number;
    struct histogram histogram;
};

/* All zero has hidden nothing yet. */
struct metrics {
    struct metric_state {
        bool is_frozen;
        struct metric_value frozen;
        struct metric_value uncounted;
    } states[METRICS_MAX]; /* by row */
};

/* Freezes or thaws each metric by the app's rights. Call it as soon as those have changed. */
void metrics_follow_rights(struct metrics *self, const struct api_parts *parts);

/* Writes them all in Prometheus's text format. */
void metrics_write(const struct metrics *self, const struct api_parts *parts, struct buffer *out);
