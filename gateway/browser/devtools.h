/*
 * browser/devtools.h: a connection that speaks Chromium's DevTools protocol, and never waits.
 *
 * A page chooses much of what arrives, so a message is parsed only if someone wants it, on a thread
 * if it is large, and not at all past a limit.
 */
#pragma once

#include <jansson.h>

#include "browser/websocket_client.h"
#include "util/workers.h"

enum {
    DEVTOOLS_ID_SIZE = 48 /* holds the id of a session, a target, a frame or a context */
};

/* The answer to one call. All zero is idle. Whoever embeds it looks at it after each change. */
struct reply {
    enum {
        REPLY_IDLE,
        REPLY_AWAITED,
        REPLY_DONE,
    } state;
    json_t *result; /* once it is done; NULL if the call has failed */
    uint64_t sent_us;

    struct devtools *devtools;
    json_int_t id;
    char session[DEVTOOLS_ID_SIZE];
    LIST_ENTRY(reply) entry;
};

struct devtools_listener {
    bool (*wants_event)(const char *method);
    void (*on_event)(void *context, const char *session, const char *method, json_t *params);
    loop_callback *on_reply;
    loop_callback *on_closed; /* by the browser; every reply has failed */
    void *context;
};

struct devtools {
    struct loop *loop;
    struct workers *worker;
    struct devtools_listener listener;
    LIST_HEAD(, reply) awaited;
    json_int_t last_id;

    bool is_open;
    bool is_websocket;
    int input_fd;
    int output_fd;
    struct watch readable;
    struct watch writable;
    struct websocket_reader frames;
    struct buffer input; /* messages, each ended by a zero */
    size_t scanned;      /* how much of that is known to hold no zero */
    bool is_discarding;  /* the rest of a message that is too long */
    struct buffer output;
    struct parse_job *parsing; /* NULL unless the thread has a message */
};

void devtools_init(struct devtools *self, struct loop *loop, struct workers *worker,
                   struct devtools_listener listener);

/* Begins to talk through two pipes, or two copies of a WebSocket. Takes both; neither may block. */
void devtools_open(struct devtools *self, int input_fd, int output_fd, bool is_websocket);

/* Hangs up, and fails every reply. Does nothing unless it is open. */
void devtools_close(struct devtools *self);

/*
 * Calls a method of a session, or of the browser for "". Takes `params`, which may be NULL. `reply`
 * may be NULL too; otherwise it is cleared first, and must stay in place until it is cleared again.
 */
void devtools_call(struct devtools *self, const char *session, const char *method, json_t *params,
                   struct reply *reply);

/* Fails the replies of a session that has ended, which the browser will never send. */
void devtools_end_session(struct devtools *self, const char *session);

/* Makes a reply idle again, in any state. */
void reply_clear(struct reply *self);

/* These give what lies at a path of keys, such as "frame.id", or else NULL, "" and 0. */
json_t *json_at(const json_t *value, const char *path);
const char *json_text_at(const json_t *value, const char *path);
double json_number_at(const json_t *value, const char *path);
