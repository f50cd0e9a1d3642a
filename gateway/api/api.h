/* api/api.h: takes a JSON request from its head to its answer. It knows nothing of sockets. */
#pragma once

#include "api/channel.h"
#include "api/core/metrics.h"
#include "api/route_table.h"

struct api_settings {
    const char *const *mcp_servers; /* NAME=COMMAND, ending with NULL; or NULL */
};

struct api {
    struct api_settings settings;
    struct api_parts parts;
    struct held_calls held;
    struct bodies bodies;
    struct channels channels;
    struct metrics metrics;
    struct timer wake; /* runs the held calls again */
    bool is_backed_up;
    bool is_finishing;
};

void api_init(struct api *self, struct api_settings settings, struct api_parts parts);

/* Answers every held call as things stand, before the gateway stops. */
void api_finish(struct api *self);

/* Stops the API's timers. Every call must have been ended, and every channel destroyed. */
void api_destroy(struct api *self);

/* Sets the URL that links begin with. Its path outlives the API. */
void api_set_public_url(struct api *self, struct url url);

/* Notes a change. Soon after this call, held calls run again and pages hear of their state. */
void api_wake(struct api *self);

/* Freezes or thaws the metrics for a change of turn, and wakes the API, which checks the rest. */
void api_on_turn(struct api *self);

/* Says whether so much is waiting to be read that routes with large answers are to wait too. */
void api_set_backed_up(struct api *self, bool is_backed_up);

/* For how long no call has come or waited. */
uint64_t api_idle_us(const struct api *self);

/* Checks the token and finds the route. If it returns false, the call is answered already. */
bool api_begin(struct api *self, struct api_call *call, const char *method, const char *path,
               const char *authorization);

/* As api_begin, for a route that is not in the table. */
bool api_begin_at(struct api *self, struct api_call *call, const struct api_route *route,
                  const char *authorization);

/* As api_begin, for a page that moves files. Its token opens only this way in, and no other does.
 */
bool api_begin_for_page(struct api *self, struct api_call *call, const char *method,
                        const char *path, const char *files_token);

/* As api_begin, for a link to a recording. `name` is that of one of its files, after a slash. */
bool api_begin_for_replay(struct api *self, struct api_call *call, const char *name,
                          const char *key);

/* Adds a parameter of the query, which is `name=value`, decoded. */
void api_add_parameter(struct api_call *call, const char *pair);

/* Adds bytes to a body that is still arriving. If it returns false, the call is answered. */
bool api_add_to_body(struct api_call *call, const uint8_t *bytes, size_t length);

/* Refuses a body for being over its route's limit. Always returns false. */
bool api_refuse_body(struct api_call *call);

/*
 * Runs the call, given the rest of its body. If it has no status afterwards, it is held, and
 * `on_answer` will be called.
 */
void api_run(struct api_call *call, const uint8_t *body, size_t length);

/*
 * Begins an inner call: one that the handler of another call makes, for that call's caller. It
 * takes `input`. An upload sends the call's `content`, and a download reads only its first piece.
 */
void api_begin_inner(struct api *self, struct api_call *call, struct caller caller,
                     const char *method, const char *path, json_t *input);

/*
 * Checks an inner call's rights, runs it, and returns whether it is answered. It is never held
 * itself, so the outer handler calls this each time that it runs.
 */
bool api_advance_inner(struct api_call *call);

/* Answers a held call with 400, for a body that has turned out to be bad. Calls `on_answer`. */
void api_break_off(struct api_call *call, const char *cause);

/* Frees what a call holds, whether or not it was answered. Does nothing to one that is all zero. */
void api_end(struct api_call *call);
