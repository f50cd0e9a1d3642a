/* access/events.h: what has happened, numbered, for the API and for the audit log. */
#pragma once

#include "util/fields.h"
#include "util/loop.h"

enum {
    EVENTS_KEPT = 1024
};

struct event {
    uint64_t wall_us;
    const char *type;
    struct field *fields; /* the first is its number, "seq" */
};

struct events {
    struct event kept[EVENTS_KEPT]; /* by number, going round */
    uint64_t last_seq;              /* they count from 1 */
    struct timer *on_news;          /* the API's. If set, it is started */
    struct timer *on_added;         /* the webhook's, the same */
};

void events_destroy(struct events *self);

/* `type` and the fields' names are literals. Texts are copied. */
void events_add(struct events *self, const char *type, const struct field *fields);

/* Starts `on_news`, for news that is no event. */
void events_wake(struct events *self);

/* The number of the oldest that is still kept. */
uint64_t events_first_seq(const struct events *self);
const struct event *events_get(const struct events *self, uint64_t seq);
