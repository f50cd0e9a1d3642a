/* encode/h264.h: one box, frame after frame, as H.264 rectangles that each build on the last. */
#pragma once

#include "rfb/rects.h"
#include "screen/frame.h"

/*
 * An encoder for one box. Only the event loop's thread touches its reference count, and one
 * thread at a time encodes.
 */
struct h264;

/* Whether the gateway was built with x264. */
bool h264_is_built_in(void);

/* Makes an encoder for a box with even sides. The higher the quantiser, the coarser the picture. */
struct h264 *h264_new(box_t box, int quantiser);
struct h264 *h264_ref(struct h264 *self);
void h264_unref(struct h264 *self);

/*
 * Encodes the frame's box as one rectangle. A viewer can begin at a key frame, which `is_key` asks
 * for and the first frame always is.
 */
void h264_encode(struct h264 *self, const struct frame *frame, bool is_key, struct rects *out);

/* Writes a rectangle with no picture, which has the viewer drop its decoders. */
void h264_write_reset(struct rects *out, box_t box);
