/* cli/core/remote.h: calls the API of a running gateway, for a command. */
#pragma once

#include <jansson.h>

#include "cli/core/command.h"
#include "net/client.h"

struct remote_call {
    const char *method;
    const char *path; /* with any query */
    json_t *body;     /* taken; may be NULL */

    /* Shows the answer to a person; with --json it is printed as it is instead. May be NULL. */
    void (*show)(const json_t *answer);
};

enum exit_status remote_run(const struct options *options, struct remote_call call,
                            struct error *error);

/* Makes a call without showing its answer. The caller releases `*answer`, NULL for no body. */
enum exit_status remote_ask(const struct options *options, struct remote_call call, json_t **answer,
                            struct error *error);

/* As remote_ask, for a POST of input. It adds the flags for the picture's size and the epoch. */
enum exit_status remote_act(const struct options *options, const char *path, json_t *body,
                            json_t **answer, struct error *error);

/*
 * As remote_ask, for a request that streams or whose status matters. `request` needs only its
 * method, its path under the API, and its body.
 */
enum exit_status remote_exchange(const struct options *options, struct client_request request,
                                 int *http_status, json_t **answer, struct error *error);

/* Sends a request with the token, to a path that need not be the API's. Returns the status, or 0.
 */
int remote_send(const struct options *options, struct client_request request,
                struct client_response *response, struct error *error);

/* Sends a GET outside the API, with no token. Returns the status, or 0. */
int remote_get_page(const struct options *options, const char *path, struct error *error);

/* Sends a GET whose answer is a file. The caller destroys the response. */
enum exit_status remote_fetch(const struct options *options, const char *path,
                              struct client_response *response, struct error *error);

/* Appends an operand, or all of stdin if there are too few. False if it is over the limit. */
bool read_operand(const struct options *options, int index, size_t max_size, struct buffer *out,
                  struct error *error);

/* The first operand, or else all of stdin, as a JSON string; or NULL. */
json_t *read_text_operand(const struct options *options, size_t max_size, struct error *error);

void print_json(const json_t *value);
