/* encode/h264.h: one box, frame after frame, as H.264 rectangles that each build on the last. */
#pragma once

#include "encode/rects.h"
#include "screen/frame.h"

/* Only the event loop's thread touches the count, and one thread at a time encodes. */
struct h264;

/* False if the gateway was built without x264. */
bool h264_is_built_in(void);

/* The box has even sides. The higher the quantiser, the coarser. */
struct h264 *h264_new(box_t box, int quantiser);
struct h264 *h264_ref(struct h264 *self);
void h264_unref(struct h264 *self);

/* A viewer can begin at a key frame. The first is always one. */
void h264_encode(struct h264 *self, const struct frame *frame, bool is_key, struct rects *out);

/* A rectangle with no picture, which has the viewer drop its decoders. */
void h264_write_reset(struct rects *out, box_t box);
