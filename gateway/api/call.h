/* api/call.h: one request to the API, from its head to its answer. */
#pragma once

#include <jansson.h>

#include "stream/stream.h"

struct api_call {
    struct api *api;
    struct stream *stream;
    const struct api_route *route;
    bool is_agents;       /* it came with the agent's token */
    char id[80];          /* the path's ID */
    char known_tags[256]; /* the If-None-Match header; set by the owner */
    json_t *input;        /* the query, or the body, checked against the route's fields */
    /* A handler may return without answering, to be run again on news, until it is overdue. */
    bool may_wait; /* the client asked to wait for something to say, and that time is not up */
    bool is_overdue;
    bool has_started; /* for a handler that acts once, and then waits */
    uint64_t scan;    /* the one of the windows that it needs; 0 if it has asked for none */
    uint64_t noted;   /* for a handler that waits for a change: what there was at first */
    void *work;       /* what a handler has started, which ends with the call */
    void (*free_work)(void *work);

    int status;                /* 0 until it is answered */
    json_t *answer;            /* NULL for no body */
    const struct buffer *file; /* a body in place of that, which belongs to `work`; or NULL */
    const char *file_type;
    char header[96]; /* more for the response, each with its CRLF, or "" */

    void (*on_answer)(struct api_call *self); /* for an answer that comes after api_run returns */
    struct timer deadline;
    bool is_held;
    TAILQ_ENTRY(api_call) entry;
};

/* Takes `answer`. */
void api_answer(struct api_call *self, int status, json_t *answer);

/* The message names the cause and the remedy. Always returns false. */
bool api_fail(struct api_call *self, int status, const char *code, const char *format, ...)
    PRINTF_LIKE(4);

/* It is overdue only after this long from now. */
void api_set_timeout(struct api_call *self, uint64_t duration_us);

/* A field of the input. For one that was not given, or was null: `fallback`, NULL, 0. */
bool api_boolean(const struct api_call *self, const char *name, bool fallback);
const char *api_text(const struct api_call *self, const char *name);
double api_number(const struct api_call *self, const char *name);
double api_number_or(const struct api_call *self, const char *name, double fallback);

/* Any bytes as a JSON string; null for NULL. */
json_t *api_string(const char *text);

/* RFC 3339; null for 0. */
json_t *api_time(uint64_t wall_us);

/* A window's or a viewer's; null for 0. */
json_t *api_id(uint32_t id);
