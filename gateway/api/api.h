/* api/api.h: JSON requests onto the stream. It knows nothing of sockets. */
#pragma once

#include "api/routes.h"

struct api {
    struct stream *stream;
    struct digest token;
    struct digest agent_token;    /* all zero if there is none */
    const struct url *public_url; /* set by the owner, once the port is known */

    struct held_calls held;

    TAILQ_HEAD(, channel) channels;
    struct timer news;        /* runs the held calls again */
    struct timer state_delay; /* gathers changes before the pages hear of them */
};

/* `agent_token` is "" for none. */
void api_init(struct api *self, struct stream *stream, const char *token, const char *agent_token);

/* Answers every held call as things stand. The API takes no more. */
void api_finish(struct api *self);

/* Checks the token and finds the route. If it returns false, the call is answered already. */
bool api_begin(struct api *self, struct api_call *call, const char *method, const char *path,
               const char *authorization);

/* The next parameter of the query, as `name=value`, decoded. */
void api_add_parameter(struct api_call *call, const char *pair);

/* If the call has no status afterwards, it is held, and `on_answer` will be called. */
void api_run(struct api_call *call, const uint8_t *body, size_t length);

/* Answered or not. Does nothing to one that is all zero. */
void api_end(struct api_call *call);

/* The link's URL, with no key where the stream needs none. */
void api_put_link_url(const struct api *self, const struct link *link, struct buffer *out);
