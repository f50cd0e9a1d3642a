#include "api/core/metrics.h"

#include <inttypes.h>
#include <string.h>

struct metric {
    const char *name; /* without its prefix. That of a counter ends in _total */
    rights_t needs;   /* a metric that names none is left out */
    const char *help;
    bool is_histogram;
    struct metric_value value;
};

/* Fills in every metric as it really is, and returns how many there are. */
static size_t read_metrics(const struct api_parts *parts, struct metric out[static METRICS_MAX])
{
    const struct broadcast *broadcast = parts->broadcast;
    const struct viewers *viewers = stream_viewers(parts->stream);
    struct turn_report turn = turns_report(parts->turns);
    /* clang-format off */
    const struct metric rows[] = {
        {"display_up",            RIGHT_MANAGE,       "Whether the display is connected.",
         .value.number = parts->display->is_open},
        {"viewers",               RIGHT_MANAGE,       "Viewers that are watching.",
         .value.number = viewers_count_watching(viewers)},
        {"human_in_control",      RIGHT_SEE_TURN,     "Whether a person is driving.",
         .value.number = turn.driver != 0},
        {"frames_captured_total", RIGHT_SEE_ACTIVITY, "Captures in which something had changed.",
         .value.number = broadcast->frames.captured},
        {"frames_sent_total",     RIGHT_SEE_ACTIVITY, "Updates, over all viewers.",
         .value.number = broadcast->frames.sent},
        {"frames_skipped_total",  RIGHT_SEE_ACTIVITY, "Captured frames that a viewer was not ready for.",
         .value.number = broadcast->frames.skipped},
        {"sent_bytes_total",      RIGHT_SEE_ACTIVITY, "Bytes of RFB, over all viewers.",
         .value.number = viewers->bytes_sent},
        {"refused_keys_total",    RIGHT_MANAGE,       "Wrong keys, tokens and passwords.",
         .value.number = parts->access->refused_keys},
        {"control_changes_total", RIGHT_SEE_TURN,     "Changes of driver.",
         .value.number = turn.driver_changes},
        {"encode_seconds",        RIGHT_SEE_ACTIVITY, "From starting to encode an update to its end.",
         .is_histogram = true, .value.histogram = broadcast->encoder.times},
        {"round_trip_seconds",    RIGHT_SEE_ACTIVITY, "Of fences, which includes the viewer's decoding.",
         .is_histogram = true, .value.histogram = viewers->round_trips},
    };
    /* clang-format on */
    _Static_assert(ARRAY_LENGTH(rows) <= METRICS_MAX, "each row has a state");
    memcpy(out, rows, sizeof rows);
    return ARRAY_LENGTH(rows);
}

static bool is_gauge(const struct metric *metric)
{
    return !metric->is_histogram && !strstr(metric->name, "_total");
}

static struct metric_value subtract(struct metric_value value, const struct metric_value *other)
{
    value.number -= other->number;
    value.histogram.sum_us -= other->histogram.sum_us;
    for (size_t i = 0; i < ARRAY_LENGTH(value.histogram.counts); i++)
        value.histogram.counts[i] -= other->histogram.counts[i];
    return value;
}

static struct metric_value shown_value(const struct metric_state *state,
                                       const struct metric *metric)
{
    return state->is_frozen ? state->frozen : subtract(metric->value, &state->uncounted);
}

void metrics_follow_rights(struct metrics *self, const struct api_parts *parts)
{
    rights_t granted = rights_of((struct caller){.kind = CALLER_APP}, parts->situation);
    struct metric metrics[METRICS_MAX];
    for (size_t i = 0, count = read_metrics(parts, metrics); i < count; i++) {
        struct metric_state *state = &self->states[i];
        state->frozen = shown_value(state, &metrics[i]);
        if (!is_gauge(&metrics[i]))
            state->uncounted = subtract(metrics[i].value, &state->frozen);
        state->is_frozen = !rights_allow(granted, metrics[i].needs);
    }
}

static void put_histogram(struct buffer *out, const char *name, const struct histogram *histogram)
{
    uint64_t count = 0;
    for (int i = 0; i < HISTOGRAM_BOUNDS; i++)
        buffer_printf(out, "porthole_%s_bucket{le=\"%g\"} %" PRIu64 "\n", name,
                      (double)histogram_bound_us(i) / SECOND_US, count += histogram->counts[i]);
    count += histogram->counts[HISTOGRAM_BOUNDS];
    buffer_printf(out, "porthole_%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    buffer_printf(out, "porthole_%s_sum %.6f\n", name, (double)histogram->sum_us / SECOND_US);
    buffer_printf(out, "porthole_%s_count %" PRIu64 "\n", name, count);
}

void metrics_write(const struct metrics *self, const struct api_parts *parts, struct buffer *out)
{
    struct metric metrics[METRICS_MAX];
    for (size_t i = 0, count = read_metrics(parts, metrics); i < count; i++) {
        const struct metric *metric = &metrics[i];
        if (!metric->needs)
            continue;
        const char *type = metric->is_histogram ? "histogram"
                           : is_gauge(metric)   ? "gauge"
                                                : "counter";
        buffer_printf(out, "# HELP porthole_%s %s\n# TYPE porthole_%s %s\n", metric->name,
                      metric->help, metric->name, type);
        struct metric_value value = shown_value(&self->states[i], metric);
        if (metric->is_histogram)
            put_histogram(out, metric->name, &value.histogram);
        else
            buffer_printf(out, "porthole_%s %" PRIu64 "\n", metric->name, value.number);
    }
}
