#include "pipeline/outbox.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COPIED_SIZE = 8 * 1024 /* copying this much is quicker than queueing it */
};

struct outbox_entry {
    struct blob *blob;
    STAILQ_ENTRY(outbox_entry) entry;
};

void outbox_init(struct outbox *self)
{
    *self = (struct outbox){0};
    STAILQ_INIT(&self->entries);
}

static void push(struct outbox *self, struct blob *blob)
{
    struct outbox_entry *last = must_calloc(1, sizeof *last);
    last->blob = blob;
    STAILQ_INSERT_TAIL(&self->entries, last, entry);
}

static void pop(struct outbox *self)
{
    struct outbox_entry *first = STAILQ_FIRST(&self->entries);
    STAILQ_REMOVE_HEAD(&self->entries, entry);
    blob_unref(first->blob);
    free(first);
    self->taken = 0;
}

void outbox_clear(struct outbox *self)
{
    while (!STAILQ_EMPTY(&self->entries))
        pop(self);
    buffer_destroy(&self->tail);
}

void outbox_add(struct outbox *self, struct blob *blob)
{
    if (self->tail.length + blob->length <= MAX_COPIED_SIZE) {
        buffer_put(&self->tail, blob->data, blob->length);
        return;
    }
    if (self->tail.length > 0)
        push(self, blob_from_buffer(&self->tail));
    push(self, blob_ref(blob));
}

size_t outbox_take(struct outbox *self, uint8_t *out, size_t capacity)
{
    size_t total = 0;
    while (total < capacity && !outbox_is_empty(self)) {
        if (STAILQ_EMPTY(&self->entries) && self->tail.length <= capacity - total) {
            memcpy(out + total, self->tail.data, self->tail.length);
            total += self->tail.length;
            buffer_destroy(&self->tail);
            break;
        }
        if (STAILQ_EMPTY(&self->entries))
            push(self, blob_from_buffer(&self->tail));
        const struct blob *blob = STAILQ_FIRST(&self->entries)->blob;
        size_t count = MIN(blob->length - self->taken, capacity - total);
        memcpy(out + total, blob->data + self->taken, count);
        total += count;
        self->taken += count;
        if (self->taken == blob->length)
            pop(self);
    }
    return total;
}
