/*
 * encode/text/pool.h: the few text encoders that all viewers share.
 *
 * A version names all that an encoder has written so far, and each update makes a new one. Viewers
 * that took the same updates hold the same version. One that misses an update holds a version that
 * is gone, and has to start again with an encoder that knows nothing.
 */
#pragma once

#include "encode/text/text.h"

/*
 * An encoder grows to 8 MiB, which limits their number. The last is taken over by whoever starts
 * again while none is free, so that a crowd gathers there.
 */
enum {
    TEXT_POOL_SIZE = 3
};

/* All zero is an empty pool. No version is 0. */
struct text_pool {
    struct text_place {
        struct text *text; /* NULL while it is free */
        uint64_t version;
        unsigned holders;
        bool is_busy;
    } places[TEXT_POOL_SIZE];
    uint64_t last_version;
};

bool text_pool_has(struct text_pool *self, uint64_t version);

/*
 * Takes the encoder of this version on to the next, which nobody holds yet. For version 0 it makes
 * a new encoder. The place is busy until text_pool_on_done, and NULL is returned for a busy one.
 */
const struct text_place *text_pool_advance(struct text_pool *self, uint64_t version,
                                           const struct kernels *kernels, uint64_t now_us);
void text_pool_on_done(struct text_pool *self, uint64_t version);

/* Moves a viewer from the version that it holds to another, or to 0. Frees what nobody holds. */
void text_pool_move(struct text_pool *self, uint64_t *held, uint64_t version);

/* Drops every encoder, and with them all that they have learnt. */
void text_pool_clear(struct text_pool *self);
