/* encode/deflate.h: whole zlib streams, by ISA-L. */
#pragma once

#include "util/buffer.h"

/* Working memory, for one thread at a time. */
struct deflater;

struct deflater *deflater_new(void);
void deflater_free(struct deflater *self);

/* The most that `length` bytes can become. */
size_t deflate_bound(size_t length);

/* `out` has room for that. Returns how many bytes it wrote. */
size_t deflate_into(struct deflater *self, const uint8_t *bytes, size_t length, uint8_t *out);

/* Stops at `limit` bytes of output. The stream need not be finished. False if it is damaged. */
bool inflate_up_to(const uint8_t *bytes, size_t length, size_t limit, struct buffer *out);
