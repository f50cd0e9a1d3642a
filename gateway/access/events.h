/* access/events.h: what has happened, numbered, for the API, the webhook and the audit log. */
#pragma once

#include "access/rights.h"
#include "util/fields.h"
#include "util/loop.h"

enum {
    EVENTS_KEPT = 1024
};

/* The kinds of event. Each has a row in events.c, with its name and the right that it needs. */
enum event_type {
    EVENT_STREAM_STARTED,
    EVENT_STREAM_SWITCHED,
    EVENT_STREAM_ENDED,
    EVENT_WINDOW_MINIMISED,
    EVENT_WINDOW_RESTORED,
    EVENT_VIEWER_JOINED,
    EVENT_VIEWER_LEFT,
    EVENT_LINK_CREATED,
    EVENT_LINK_REVOKED,
    EVENT_LINK_EXPIRED,
    EVENT_CONTROL_REQUESTED,
    EVENT_CONTROL_TAKEN,
    EVENT_CONTROL_RETURNED,
    EVENT_CONTROL_REQUEST_ENDED,
    EVENT_CURTAIN_KEPT,
    EVENT_DISPLAY_LOST,
    EVENT_DISPLAY_RESTORED,
    EVENT_RECORDING_STARTED,
    EVENT_RECORDING_ENDED,
    EVENT_TYPE_COUNT,
};

struct event {
    uint64_t wall_us;
    const char *type;
    struct field *fields; /* the first is its number, "seq" */
};

struct events {
    const struct situation *situation;
    struct callback on_added;
    struct event kept[EVENTS_KEPT]; /* by number, going round */
    uint64_t last_seq;              /* they count from 1 */
};

void events_init(struct events *self, const struct situation *situation, struct callback on_added);
void events_destroy(struct events *self);

/*
 * Keeps and logs an event, unless the app lacks its right at this moment. The fields' names are
 * literals, and their texts are copied.
 */
void events_add(struct events *self, enum event_type type, const struct field *fields);

/* The numbers of the oldest event that is still kept, and of the newest, which is 0 for none. */
uint64_t events_first_seq(const struct events *self);
uint64_t events_last_seq(const struct events *self);

/* The event with this number, which must be from events_first_seq to events_last_seq. */
const struct event *events_get(const struct events *self, uint64_t seq);
