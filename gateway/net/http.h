/* net/http.h: reading a request that libwebsockets has parsed, and writing the response. */
#pragma once

#include "net/connection.h"

/* "" if it is absent. One that does not fit is cut short, and so equals nothing that we expect. */
const char *http_header(const struct connection *connection, enum lws_token_indexes header,
                        char *text, size_t size);

/* The decoded value of a parameter of the query, or NULL. */
const char *http_parameter(const struct connection *connection, const char *name, char *text,
                           size_t size);

/* "GET", and so on; and the path without its query. */
const char *http_method(const struct connection *connection);
const char *http_path(const struct connection *connection, char *text, size_t size);

/* Holds the request's Origin and Host against the settings. */
bool http_origin_permitted(const struct connection *connection, struct error *error);

struct http_response {
    int status;
    const char *content_type; /* NULL without a body */
    const char *headers;      /* further lines, each ending in CRLF; NULL for "do not cache" */
    const void *body;
    size_t body_size;
};

void http_write(struct connection *connection, const struct http_response *response);

/* One line of plain text. */
void http_write_text(struct connection *connection, int status, const char *text);

/* After the response, and when writable. The result is the libwebsockets callback's. */
int http_complete(struct connection *connection);
