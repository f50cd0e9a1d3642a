/* /events */
#include <inttypes.h>

#include "api/handlers.h"

void handle_list_events(struct api_call *call)
{
    const struct events *events = &call->stream->events;
    uint64_t after = (uint64_t)api_number(call, "after");
    if (after > events->last_seq) {
        api_fail(call, 410, "events_restarted",
                 "'after' is %" PRIu64 " but the last event is %" PRIu64
                 ", so the gateway has restarted; read its state again, and go on from after=0",
                 after, events->last_seq);
        return;
    }
    if (after == events->last_seq && call->may_wait)
        return;

    uint64_t first = MAX(after + 1, events_first_seq(events));
    json_t *list = json_array();
    for (uint64_t seq = first; seq <= events->last_seq; seq++)
        json_array_append_new(list, describe_event(events_get(events, seq)));
    api_answer(call, 200,
               json_pack("{so sI sI}", "events", list, "last_seq", (json_int_t)events->last_seq,
                         "missed", (json_int_t)(first - after - 1)));
}
