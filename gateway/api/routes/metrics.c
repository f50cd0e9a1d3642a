/* api/routes/metrics.c: /metrics. */
#include "api/core/metrics.h"

#include <stdlib.h>

#include "api/routes/handlers.h"

static void free_text(void *work)
{
    buffer_destroy(work);
    free(work);
}

void handle_metrics(struct api_call *call)
{
    struct buffer *out = must_calloc(1, sizeof *out);
    metrics_write(call->parts->metrics, call->parts, out);
    api_answer(call, 200, NULL);
    call->file = call->work = out;
    call->free_work = free_text;
    call->file_type = "text/plain; version=0.0.4; charset=utf-8";
}
