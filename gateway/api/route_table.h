/* api/route_table.h: the one table of what the API offers. docs/openapi.yaml is tested against it.
 */
#pragma once

#include "api/routes/handlers.h"

#define API_PREFIX "/api/v1"

enum {
    API_MAX_BODY = 1024 * 1024,
    API_MAX_WAIT_S = 3600,
};

struct api_route {
    const char *method;
    const char *path; /* under API_PREFIX; a part of {id} stands for anything */
    rights_t needs;   /* checked each time before the handler runs. With none, it never does */
    api_handler *handle;
    const struct api_field *fields;           /* in the query of a GET, and otherwise in the body */
    const struct answer_field *answer_fields; /* those that need more than the route; or NULL */
    api_handler *on_locked; /* adds to the 423 with which a person's turn refuses it; or NULL */
    bool has_query;         /* its fields are in the query, though it is no GET */
    bool streams_body;      /* its handler runs before the body, and sets `upload` to take that */
    bool is_monitoring;     /* a scraper calls it for ever, so --idle-exit does not count it */
    bool is_large;          /* its answer may be, so it waits while too many others are unread */
};

bool api_takes_query(const struct api_route *route);

/* The size of the largest body that the route takes: its longest text, with some of it escaped. */
size_t api_max_body(const struct api_route *route);

/* Sets the call's route and id, or else answers it with 404 or 405. */
bool api_find_route(struct api_call *call, const char *method, const char *path);
