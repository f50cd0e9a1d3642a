/* pipeline/outbox.h: the bytes that wait for one viewer: its own, and pixels shared with others. */
#pragma once

#include <sys/queue.h>

#include "util/buffer.h"

struct outbox {
    STAILQ_HEAD(, outbox_entry) entries;
    size_t taken;       /* of the first entry */
    struct buffer tail; /* write here; it comes after the entries */
};

void outbox_init(struct outbox *self);

/* Drops everything. The outbox can be used again, or forgotten. */
void outbox_clear(struct outbox *self);

/* Queues a blob after all that waits, as a copy or with a reference of its own. */
void outbox_add(struct outbox *self, struct blob *blob);

/* Moves up to `capacity` bytes to `out`, and returns how many. */
size_t outbox_take(struct outbox *self, uint8_t *out, size_t capacity);

static inline bool outbox_is_empty(const struct outbox *self)
{
    return STAILQ_EMPTY(&self->entries) && self->tail.length == 0;
}
