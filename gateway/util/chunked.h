/* util/chunked.h: HTTP's chunked bodies, from bytes cut at any point. */
#pragma once

#include "util/buffer.h"

/* The decoder of one body. All zero is at its start. */
struct chunked {
    enum {
        CHUNKED_SIZE,
        CHUNKED_EXTENSION,
        CHUNKED_DATA,
        CHUNKED_AFTER_DATA,
        CHUNKED_TRAILER,
        CHUNKED_DONE,
        CHUNKED_MALFORMED,
    } state;
    size_t left;        /* of this chunk */
    size_t line_length; /* so far */
};

/* Decodes bytes, and appends their content to `out`. Whatever follows the body's end is ignored. */
void chunked_read(struct chunked *self, const uint8_t *bytes, size_t length, struct buffer *out);
