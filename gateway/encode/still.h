/* encode/still.h: a whole frame as a file, for a screenshot. Any thread may use it. */
#pragma once

#include "screen/frame.h"
#include "util/buffer.h"

enum still_format {
    STILL_PNG,
    STILL_JPEG,
};

/* Of its size and its colours. */
uint64_t still_fingerprint(const struct frame *frame);

void still_write_png(struct buffer *out, const struct frame *frame);

/* `quality` is from 1 to 100. */
void still_write_jpeg(struct buffer *out, const struct frame *frame, int quality);
