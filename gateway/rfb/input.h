/* rfb/input.h: bytes from a viewer, which arrive cut at any point. */
#pragma once

#include <string.h>

#include "util/base.h"

/* What has arrived and is not yet taken. */
struct rfb_input {
    const uint8_t *bytes;
    size_t length;
};

static inline void rfb_input_skip(struct rfb_input *self, size_t count)
{
    self->bytes += count;
    self->length -= count;
}

/* Tops `store` up, and says whether it now holds `needed` bytes. */
static inline bool rfb_input_gather(struct rfb_input *self, uint8_t *store, size_t *stored,
                                    size_t needed)
{
    size_t count = *stored < needed ? MIN(needed - *stored, self->length) : 0;
    if (count > 0) {
        memcpy(store + *stored, self->bytes, count);
        *stored += count;
        rfb_input_skip(self, count);
    }
    return *stored >= needed;
}
