/* api/core/call.h: one request to the API, from its head to its answer. */
#pragma once

#include "api/core/bodies.h"
#include "api/core/fields.h"
#include "api/core/parts.h"
#include "api/core/values.h"

enum {
    API_MAX_HELD = 256,
    API_ID_SIZE = 80,
    API_HEADER_SIZE = 1536, /* room for a file's name, escaped */
};

/* The calls that wait for something before they can be answered. */
struct held_calls {
    TAILQ_HEAD(, api_call) all;
    unsigned count;
    uint64_t last_used_us; /* when a call last came, or stopped waiting */
};

struct api_call {
    const struct api_parts *parts;
    struct held_calls *held;
    const struct api_route *route;
    struct caller caller;
    char id[API_ID_SIZE];          /* the path's ID */
    char link[LINK_ID_LENGTH + 1]; /* the link to a recording that it came with; or "" */
    char known_tags[256];          /* the If-None-Match header; set by the owner */
    char range[64];                /* the Range header; likewise */
    uint64_t stated_size;          /* the Content-Length header, or 0; likewise */
    json_t *input;                 /* the query, or the body, checked against the route's fields */
    bool has_input;
    const char *content; /* what an inner call uploads, of `stated_size` bytes; set by the owner */
    void *context;       /* for the handler of a route that the owner brought */

    /* Counts against the limits until there is `work`, or `has_acted`. By then, the handler has
     * removed any large field from the input. */
    struct body *body;

    /*
     * A handler may return without answering, to be run again after any
     * change, until it is overdue.
     */
    bool may_wait; /* the client asked to wait for something to say, and that time is not up */
    bool is_overdue;
    bool was_held_back; /* by unread answers, since its time was last started */
    bool has_started;   /* for a handler that does something once, and then waits */
    bool has_acted; /* only the outcome is left to tell, so losing the right no longer refuses it */
    uint64_t scan;  /* its ticket for a scan of the windows */
    uint64_t noted; /* for a handler that waits for a change: what there was at first */
    void *work;     /* what a handler has started, which ends with the call */
    void (*free_work)(void *work);

    int status;          /* 0 until it is answered */
    json_t *answer;      /* NULL for no body */
    struct buffer *file; /* a body in place of that, in `work`; or NULL. The owner may empty it */
    const char *file_type;
    bool has_exact_numbers;       /* those in `answer` are another program's, and are not rounded */
    char header[API_HEADER_SIZE]; /* more for the response, each with its CRLF, or "" */

    /*
     * A file that moves while the call is held, so that losing the right ends it. The owner feeds
     * `upload` the body. For `download` it writes the head when `on_download` is called, with
     * `download_status`; any answer after that can only break the connection off.
     */
    struct upload *upload;
    struct download *download;
    int download_status;
    void (*on_download)(struct api_call *self);

    void (*on_answer)(struct api_call *self); /* for an answer that comes after api_run returns */
    struct timer deadline;
    bool is_held;
    TAILQ_ENTRY(api_call) entry;
};

/* Answers the call, and takes `answer`. */
void api_answer(struct api_call *self, int status, json_t *answer);

/* Answers with an error, whose message names the cause and the remedy. Always returns false. */
bool api_fail(struct api_call *self, int status, const char *code, const char *format, ...)
    PRINTF_LIKE(4);

/* What the caller may do at this moment. */
rights_t api_rights(const struct api_call *self);

/* Makes the call overdue only after this long from now. */
void api_set_timeout(struct api_call *self, uint64_t duration_us);

/* Notes that some of the call's file has moved. It gets more time, and so does a person's turn. */
void api_note_progress(struct api_call *self);

/* Adds a line to the response's head. */
void api_add_header(struct api_call *self, const char *format, ...) PRINTF_LIKE(2);

/* These give a field of the input. For one that was not given, or was null: `fallback`, NULL, 0. */
bool api_boolean(const struct api_call *self, const char *name, bool fallback);
const char *api_text(const struct api_call *self, const char *name);
double api_number(const struct api_call *self, const char *name);
double api_number_or(const struct api_call *self, const char *name, double fallback);
