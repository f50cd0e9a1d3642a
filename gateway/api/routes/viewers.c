/* api/routes/viewers.c: /viewers. */
#include <stdlib.h>

#include "api/routes/handlers.h"

static json_t *describe_viewer(const struct viewer *viewer, const struct situation *situation)
{
    const struct link *link = viewer->link;
    struct viewer_stats stats = viewer_stats(viewer);
    return json_pack("{sI ss so so so so so so sI si}", "id", (json_int_t)viewer->id, "role",
                     role_name(admitted_role(link, situation)), "link",
                     api_string(link ? link->id : NULL), "label",
                     api_string(link ? link->terms.label : NULL), "address",
                     api_string(viewer->peer.address), "forwarded_for",
                     api_string(viewer->peer.forwarded_for[0] ? viewer->peer.forwarded_for : NULL),
                     "joined_at", api_time(viewer->joined_wall_us), "rtt_ms",
                     stats.rtt_us ? json_real((double)stats.rtt_us / MILLISECOND_US) : json_null(),
                     "bytes_per_s", (json_int_t)stats.bytes_per_s, "tier", stats.tier);
}

static const struct answer_field viewer_fields[] = {
    {"rtt_ms", RIGHT_SEE_ACTIVITY},
    {"bytes_per_s", RIGHT_SEE_ACTIVITY},
    {"tier", RIGHT_SEE_ACTIVITY},
    {0},
};

void handle_list_viewers(struct api_call *call)
{
    json_t *list = json_array();
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream_viewers(call->parts->stream)->all, entry)
        if (viewer->state == VIEWER_WATCHING)
            json_array_append_new(list, describe_viewer(viewer, call->parts->situation));
    for (size_t i = 0; i < json_array_size(list); i++)
        api_redact(json_array_get(list, i), viewer_fields, api_rights(call));
    api_answer(call, 200, json_pack("{so}", "viewers", list));
}

void handle_remove_viewer(struct api_call *call)
{

    char *end;
    unsigned long id = strtoul(call->id, &end, 10);
    if (!*end && stream_remove_viewer(call->parts->stream, id))
        api_answer(call, 204, NULL);
    else
        api_fail(call, 404, "viewer_not_found",
                 "there is no viewer '%s'; it may have left, and GET /viewers lists the others",
                 call->id);
}
