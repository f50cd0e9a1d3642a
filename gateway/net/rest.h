/*
 * net/rest.h: the API over HTTP: reads a request's body, and holds it until it has an answer.
 *
 * Each connection carries one such request and then closes. libwebsockets 4.1 loses its place when
 * a body, or a held response, is followed by another request.
 */
#pragma once

#include "api/api.h"
#include "util/chunked.h"

struct connection;

struct rest {
    struct connection *connection;
    struct api_call call;
    bool is_reading;
    bool is_chunked;
    struct chunked chunked;
    size_t left; /* of the body; for a chunked one, of what it may take up on the wire */
    struct buffer body;
};

/* `path` is what follows API_PREFIX. */
struct rest *rest_begin(struct connection *connection, const char *path);
void rest_on_body(struct rest *self, const uint8_t *bytes, size_t length);
void rest_free(struct rest *self);
