/* api/routes/events.c: /events. */
#include <inttypes.h>

#include "api/routes/handlers.h"

void handle_list_events(struct api_call *call)
{
    const struct events *events = call->parts->events;
    uint64_t last = events_last_seq(events);
    uint64_t after = (uint64_t)api_number(call, "after");
    if (after > last) {
        api_fail(call, 410, "events_restarted",
                 "'after' is %" PRIu64 " but the last event is %" PRIu64
                 ", so the gateway has restarted; read its state again, and go on from after=0",
                 after, last);
        return;
    }
    if (after == last && call->may_wait)
        return;

    uint64_t first = MAX(after + 1, events_first_seq(events));
    json_t *list = json_array();
    for (uint64_t seq = first; seq <= last; seq++)
        json_array_append_new(list, describe_event(events_get(events, seq)));
    api_answer(call, 200,
               json_pack("{so sI sI}", "events", list, "last_seq", (json_int_t)last, "missed",
                         (json_int_t)(first - after - 1)));
}
