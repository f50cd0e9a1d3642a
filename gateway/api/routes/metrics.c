/* api/routes/metrics.c: /metrics, in Prometheus's text format. */
#include <inttypes.h>
#include <string.h>

#include "api/routes/handlers.h"

struct metric {
    const char *name; /* without its prefix. That of a counter ends in _total */
    rights_t needs;   /* it is left out for a caller who lacks these */
    const char *help;
    uint64_t number;
    const struct histogram *histogram; /* in place of a number */
};

static void put_head(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP porthole_%s %s\n# TYPE porthole_%s %s\n", name, help, name, type);
}

static void put_number(struct buffer *out, const char *name, const char *help, uint64_t value)
{
    put_head(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    buffer_printf(out, "porthole_%s %" PRIu64 "\n", name, value);
}

static void put_histogram(struct buffer *out, const char *name, const char *help,
                          const struct histogram *histogram)
{
    put_head(out, name, "histogram", help);
    uint64_t count = 0;
    for (int i = 0; i < HISTOGRAM_BOUNDS; i++)
        buffer_printf(out, "porthole_%s_bucket{le=\"%g\"} %" PRIu64 "\n", name,
                      (double)histogram_bound_us(i) / SECOND_US, count += histogram->counts[i]);
    count += histogram->counts[HISTOGRAM_BOUNDS];
    buffer_printf(out, "porthole_%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    buffer_printf(out, "porthole_%s_sum %.6f\n", name, (double)histogram->sum_us / SECOND_US);
    buffer_printf(out, "porthole_%s_count %" PRIu64 "\n", name, count);
}

static void free_text(void *work)
{
    buffer_destroy(work);
    free(work);
}

void handle_metrics(struct api_call *call)
{
    const struct api_parts *parts = call->parts;
    const struct broadcast *broadcast = parts->broadcast;
    const struct viewers *viewers = stream_viewers(parts->stream);
    struct turn_report turn = turns_report(parts->turns);
    /* clang-format off */
    const struct metric metrics[] = {
        {"display_up",            RIGHT_MANAGE,       "Whether the display is connected.",
         .number = parts->display->is_open},
        {"viewers",               RIGHT_MANAGE,       "Viewers that are watching.",
         .number = viewers_count_watching(viewers)},
        {"human_in_control",      RIGHT_SEE_TURN,     "Whether a person is driving.",
         .number = turn.driver != 0},
        {"frames_captured_total", RIGHT_SEE_ACTIVITY, "Captures in which something had changed.",
         .number = broadcast->frames.captured},
        {"frames_sent_total",     RIGHT_SEE_ACTIVITY, "Updates, over all viewers.",
         .number = broadcast->frames.sent},
        {"frames_skipped_total",  RIGHT_SEE_ACTIVITY, "Captured frames that a viewer was not ready for.",
         .number = broadcast->frames.skipped},
        {"sent_bytes_total",      RIGHT_SEE_ACTIVITY, "Bytes of RFB, over all viewers.",
         .number = viewers->bytes_sent},
        {"refused_keys_total",    RIGHT_MANAGE,       "Wrong keys, tokens and passwords.",
         .number = parts->access->refused_keys},
        {"control_changes_total", RIGHT_SEE_TURN,     "Changes of driver.",
         .number = turn.driver_changes},
        {"encode_seconds",        RIGHT_SEE_ACTIVITY, "From starting to encode an update to its end.",
         .histogram = &broadcast->encoder.times},
        {"round_trip_seconds",    RIGHT_SEE_ACTIVITY, "Of fences, which includes the viewer's decoding.",
         .histogram = &viewers->round_trips},
    };
    /* clang-format on */

    struct buffer *out = must_calloc(1, sizeof *out);
    rights_t granted = api_rights(call);
    for (const struct metric *metric = metrics; metric < metrics + ARRAY_LENGTH(metrics);
         metric++) {
        if (!rights_allow(granted, metric->needs))
            continue;
        if (metric->histogram)
            put_histogram(out, metric->name, metric->help, metric->histogram);
        else
            put_number(out, metric->name, metric->help, metric->number);
    }

    api_answer(call, 200, NULL);
    call->file = call->work = out;
    call->free_work = free_text;
    call->file_type = "text/plain; version=0.0.4; charset=utf-8";
}
