/*
 * net/answers.h: the API's answers on their way out, within a limit on all that are unread.
 *
 * Large JSON is written on a thread. Past the limit, the API makes no more large answers, and
 * clients that have stopped reading are dropped to make room. One that reads only has to wait.
 */
#pragma once

#include "api/api.h"
#include "net/connection.h"

struct answers {
    struct api *api;
    LIST_HEAD(, answer) sent;
    size_t sent_bytes;
    unsigned unwritten_count; /* of those whose JSON the thread has */
    struct timer check;       /* runs while they are over the limit */
};

void answers_init(struct answers *self, struct api *api);

/* Waits for the thread to be done with the answers. Every one must have been freed. */
void answers_destroy(struct answers *self);

/* Sends an answered call's response, now or soon, and takes its JSON or the bytes of its file. */
struct answer *answer_send(struct answers *owner, struct connection *connection,
                           struct api_call *call, bool is_event);

/* Makes the response a stream of server-sent events. The answer, with `is_event`, is the last. */
void answer_begin_events(struct connection *connection);

/* Sends a small event, unless the client has fallen behind. Takes `event`. */
void answer_offer_event(struct connection *connection, json_t *event);

/* Frees an answer whose connection has gone. Does nothing to NULL. */
void answer_free(struct answer *self);
