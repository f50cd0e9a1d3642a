/* encode/deflate.h: zlib streams, by ISA-L. */
#pragma once

#include "util/buffer.h"

/* The compressor's working memory, for one thread at a time. */
struct deflater;

struct deflater *deflater_new(void);
void deflater_free(struct deflater *self);

/* The most bytes that compressing `length` bytes can give. */
size_t deflate_bound(size_t length);

enum deflate_end {
    DEFLATE_FINISH,
    DEFLATE_FLUSH, /* every byte can be read back, but the stream is left open */
};

/*
 * Compresses into a new stream at `out`, which has room for deflate_bound(length). Returns the
 * bytes written.
 */
size_t deflate_into(struct deflater *self, const uint8_t *bytes, size_t length,
                    enum deflate_end end, uint8_t *out);

/* These two compress a stream in pieces, and add the result to `out`. */
void deflate_begin(struct deflater *self);
void deflate_piece(struct deflater *self, const struct buffer *piece, bool is_last,
                   struct buffer *out);

/*
 * Decompresses a stream, which need not be finished, and stops at `limit` bytes of output. Returns
 * false if the stream is damaged.
 */
bool inflate_up_to(const uint8_t *bytes, size_t length, size_t limit, struct buffer *out);
