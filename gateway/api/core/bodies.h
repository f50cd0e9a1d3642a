/*
 * api/core/bodies.h: the bodies of requests, from bytes to JSON, within limits on all of them.
 *
 * JSON takes up a hundred times its size once it is parsed. So large bodies are parsed one at a
 * time, on a thread, and only while those before them hold little memory.
 */
#pragma once

#include <jansson.h>

#include "util/buffer.h"
#include "util/workers.h"

struct bodies {
    struct workers *worker;
    struct callback on_parsed;
    TAILQ_HEAD(, body) waiting;
    bool is_parsing;
    size_t raw_bytes;    /* of those that are arriving, waiting or being parsed */
    size_t parsed_bytes; /* about what the JSON of the others takes up */
};

struct body;

void bodies_init(struct bodies *self, struct workers *worker, struct callback on_parsed);

/* Whether the bodies that have yet to be parsed are over their limit. */
bool bodies_are_full(const struct bodies *self);

struct body *body_new(struct bodies *owner);

/* Frees the body in any state. Call it once its JSON is gone, or has lost all that is large. */
void body_free(struct body *self);

void body_add(struct body *self, const uint8_t *bytes, size_t length);
size_t body_length(const struct body *self);

/* Parses a body that is whole: a small one at once, and any other before some `on_parsed`. */
void body_parse(struct body *self);
bool body_is_parsed(const struct body *self);

/* Hands a parsed body's object over to the caller; or gives NULL, with the cause. */
json_t *body_take_object(struct body *self, struct error *error);
