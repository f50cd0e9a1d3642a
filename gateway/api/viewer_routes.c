/* /viewers */
#include <string.h>

#include "api/handlers.h"

static json_t *describe_viewer(const struct viewer *viewer)
{
    const struct link *link = viewer->link;
    uint64_t rtt_us = viewer->feed.delivery.congestion.last_rtt_us;
    return json_pack("{sI ss so so so so so so sI si}", "id", (json_int_t)viewer->id, "role",
                     role_name(viewer->role), "link", api_string(link ? link->id : NULL), "label",
                     api_string(link ? link->terms.label : NULL), "address",
                     api_string(viewer->peer.address), "forwarded_for",
                     api_string(viewer->peer.forwarded_for[0] ? viewer->peer.forwarded_for : NULL),
                     "joined_at", api_time(viewer->joined_wall_us), "rtt_ms",
                     rtt_us ? json_real((double)rtt_us / MILLISECOND_US) : json_null(),
                     "bytes_per_s", (json_int_t)meter_rate(&viewer->sent, clock_now_us()), "tier",
                     viewer->feed.tiering.tier);
}

void handle_list_viewers(struct api_call *call)
{
    json_t *list = json_array();
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &call->stream->viewers, entry)
        if (viewer->state == VIEWER_WATCHING)
            json_array_append_new(list, describe_viewer(viewer));
    api_answer(call, 200, json_pack("{so}", "viewers", list));
}

void handle_remove_viewer(struct api_call *call)
{
    static const char reason[] = "removed by the operator";
    char *end;
    unsigned long id = strtoul(call->id, &end, 10);
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &call->stream->viewers, entry)
        if (viewer->state == VIEWER_WATCHING && viewer->id == id && !*end)
            break;
    if (!viewer) {
        api_fail(call, 404, "viewer_not_found",
                 "there is no viewer '%s'; it may have left, and GET /viewers lists the others",
                 call->id);
        return;
    }
    if (viewer->person == call->stream->turns.driver.id)
        turns_cancel(call->stream, "viewer_removed");
    if (viewer->session) /* or its page would resume */
        session_end(viewer->session, CLOSE_REMOVED, reason);
    else
        viewer_close(viewer, CLOSE_REMOVED, reason);
    api_answer(call, 204, NULL);
}
