/* /metrics, in Prometheus's text format. */
#include <inttypes.h>
#include <string.h>

#include "api/routes.h"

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
    const struct stream *stream = call->stream;
    const struct broadcast *broadcast = &stream->broadcast;
    struct buffer *out = must_calloc(1, sizeof *out);
    put_number(out, "display_up", "Whether the display is connected.", stream->display->is_open);
    put_number(out, "viewers", "Viewers that are watching.", stream_count_watching(stream));
    put_number(out, "human_in_control", "Whether a person is driving.",
               stream->turns.driver.id != 0);
    put_number(out, "frames_captured_total", "Captures in which something had changed.",
               broadcast->frames.captured);
    put_number(out, "frames_sent_total", "Updates, over all viewers.", broadcast->frames.sent);
    put_number(out, "frames_skipped_total", "Captured frames that a viewer was not ready for.",
               broadcast->frames.skipped);
    put_number(out, "sent_bytes_total", "Bytes of RFB, over all viewers.",
               stream->metrics.bytes_sent);
    put_number(out, "refused_keys_total", "Wrong keys, tokens and passwords.",
               stream->metrics.refused_keys);
    put_number(out, "control_changes_total", "Changes of driver.", stream->metrics.control_changes);
    put_histogram(out, "encode_seconds", "From starting to encode an update to its end.",
                  &broadcast->encoder.times);
    put_histogram(out, "round_trip_seconds", "Of fences, which includes the viewer's decoding.",
                  &stream->metrics.round_trips);

    api_answer(call, 200, NULL);
    call->file = call->work = out;
    call->free_work = free_text;
    call->file_type = "text/plain; version=0.0.4; charset=utf-8";
}
