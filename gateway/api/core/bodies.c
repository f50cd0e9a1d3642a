#include "api/core/bodies.h"

#include <stdlib.h>

#include "api/core/fields.h"

#define MAX_RAW_BYTES (64 * MIB)
#define MAX_PARSED_BYTES (16 * MIB) /* the body that passes this is the last to be parsed */

/* A body within these two is small: it takes well under a millisecond, and 100 kB. */
#define SMALL_LENGTH (16 * KIB)
#define SMALL_ITEMS 512

enum {
    ITEM_SIZE = 160 /* the most that jansson needs for a key or a value, its text apart */
};

struct body {
    struct bodies *owner;
    enum {
        BODY_ARRIVING,
        BODY_WAITING,
        BODY_PARSING,
        BODY_PARSED,
    } state;
    bool is_abandoned;
    struct buffer bytes;
    TAILQ_ENTRY(body) entry;

    struct job job; /* writes the three below */
    json_t *object;
    struct error error;
    size_t parsed_bytes;
};

void bodies_init(struct bodies *self, struct workers *worker, struct callback on_parsed)
{
    *self = (struct bodies){.worker = worker, .on_parsed = on_parsed};
    TAILQ_INIT(&self->waiting);
}

bool bodies_are_full(const struct bodies *self)
{
    return self->raw_bytes > MAX_RAW_BYTES;
}

static void parse_next(struct bodies *self)
{
    struct body *body = TAILQ_FIRST(&self->waiting);
    if (!body || self->is_parsing || self->parsed_bytes > MAX_PARSED_BYTES)
        return;
    TAILQ_REMOVE(&self->waiting, body, entry);
    body->state = BODY_PARSING;
    self->is_parsing = true;
    workers_submit(self->worker, &body->job);
}

static void parse(struct job *job, int worker)
{
    (void)worker;
    struct body *self = CONTAINER_OF(job, struct body, job);
    const struct buffer *bytes = &self->bytes;
    self->object = api_parse_object(bytes->data, bytes->length, &self->error);
    if (self->object)
        self->parsed_bytes =
            bytes->length + ITEM_SIZE * api_measure_json(bytes->data, bytes->length).items;
}

static void drop_bytes(struct body *self)
{
    self->owner->raw_bytes -= self->bytes.length;
    buffer_destroy(&self->bytes);
}

static void note_parsed(struct body *self)
{
    self->state = BODY_PARSED;
    self->owner->parsed_bytes += self->parsed_bytes;
    drop_bytes(self);
}

static void on_parsed(struct job *job)
{
    struct body *self = CONTAINER_OF(job, struct body, job);
    struct bodies *owner = self->owner;
    owner->is_parsing = false;
    note_parsed(self);
    if (self->is_abandoned)
        body_free(self);
    parse_next(owner);
    callback_run(owner->on_parsed);
}

struct body *body_new(struct bodies *owner)
{
    struct body *self = must_calloc(1, sizeof *self);
    *self = (struct body){.owner = owner, .job = {.run = parse, .done = on_parsed}};
    return self;
}

void body_free(struct body *self)
{
    struct bodies *owner = self->owner;
    if (self->state == BODY_PARSING) {
        self->is_abandoned = true;
        workers_cancel(owner->worker, &self->job);
        return;
    }
    if (self->state == BODY_WAITING)
        TAILQ_REMOVE(&owner->waiting, self, entry);
    drop_bytes(self);
    owner->parsed_bytes -= self->parsed_bytes;
    json_decref(self->object);
    free(self);
    parse_next(owner);
}

void body_add(struct body *self, const uint8_t *bytes, size_t length)
{
    buffer_put(&self->bytes, bytes, length);
    self->owner->raw_bytes += length;
}

size_t body_length(const struct body *self)
{
    return self->bytes.length;
}

void body_parse(struct body *self)
{
    if (self->bytes.length <= SMALL_LENGTH &&
        api_measure_json(self->bytes.data, self->bytes.length).items <= SMALL_ITEMS) {
        parse(&self->job, 0);
        note_parsed(self);
        return;
    }
    self->state = BODY_WAITING;
    TAILQ_INSERT_TAIL(&self->owner->waiting, self, entry);
    parse_next(self->owner);
}

bool body_is_parsed(const struct body *self)
{
    return self->state == BODY_PARSED;
}

json_t *body_take_object(struct body *self, struct error *error)
{
    json_t *object = self->object;
    self->object = NULL;
    *error = self->error;
    return object;
}
