/* net/http.h: reading a request that libwebsockets has parsed, and writing the response. */
#pragma once

#include "net/connection.h"

/*
 * Copies a header into `text`, or "" if it is absent. One that does not fit is cut short, and so
 * equals nothing that we expect.
 */
const char *http_header(const struct connection *connection, enum lws_token_indexes header,
                        char *text, size_t size);

/*
 * Copies a header that libwebsockets does not know by name, or gives NULL. `name` is in lower case,
 * and ends with its colon. The caller frees the copy.
 */
char *http_copy_other_header(const struct connection *connection, const char *name);

/* The size of the request's line and of the headers that libwebsockets knows by name. */
size_t http_head_size(const struct connection *connection);

/* Calls `visit` with each parameter of the query, as `name=value`, decoded. */
void http_each_parameter(const struct connection *connection,
                         void (*visit)(void *context, const char *pair), void *context);

/* The decoded value of a parameter of the query, or NULL. */
const char *http_parameter(const struct connection *connection, const char *name, char *text,
                           size_t size);

/* The request's method, such as "GET"; and its path without the query. */
const char *http_method(const struct connection *connection);
const char *http_path(const struct connection *connection, char *text, size_t size);

struct http_response {
    int status;
    const char *content_type; /* NULL without a body */
    const char *headers;      /* further lines, each ending in CRLF; NULL for "do not cache" */
    const void *body;
    uint64_t body_size;
    bool body_stays; /* until the connection is freed, so that it need not be copied */
    bool has_begun;  /* http_write_head has been called, and the body is all that is left */
};

/* Lets a whole request wait for its response with no deadline, unless the client hangs up. */
void http_hold(struct connection *connection);

/* As http_hold, for a response that follows in a moment. */
void http_promise_response(struct connection *connection);

/* Writes a response. Once that has left, the connection closes or awaits the next request, so the
 * request's head must not be read after this. */
void http_write(struct connection *connection, const struct http_response *response);

/*
 * These write a response whose body is not at hand. After the head, the caller keeps the connection
 * parked, and sets its `unsent` or writes to its socket whenever http_flush says that all before
 * has left and there is room.
 */
void http_write_head(struct connection *connection, const struct http_response *response);
bool http_flush(struct connection *connection);
void http_end_response(struct connection *connection);

/*
 * Writes a small part of a body that ends with its connection, between http_write_head and
 * http_write. The part is dropped if the client has not taken those before it.
 */
void http_offer_part(struct connection *connection, const void *bytes, size_t count);

/* Writes a response of one line of plain text. */
void http_write_text(struct connection *connection, int status, const char *text);

/* Writes "100 Continue", for a client that waits to be asked for its body. */
void http_write_continue(struct connection *connection);

/* Closes the connection once its last response has left. The result is the libwebsockets
 * callback's. */
int http_on_writable(struct connection *connection);
