/* encode/still.h: a whole frame as a file, for a screenshot or a thumbnail. Any thread may use it.
 */
#pragma once

#include "screen/frame.h"
#include "util/buffer.h"

enum still_format {
    STILL_PNG,
    STILL_JPEG,
};

/* A hash of the frame's size and its colours. */
uint64_t still_fingerprint(const struct frame *frame);

void still_write_png(struct buffer *out, const struct frame *frame);

/* Writes the frame as a JPEG file. `quality` is from 1 to 100. */
void still_write_jpeg(struct buffer *out, const struct frame *frame, int quality);

/* Writes a smaller JPEG file, more slowly, with colour at half resolution. */
void still_write_thumbnail(struct buffer *out, const struct frame *frame, int quality);
