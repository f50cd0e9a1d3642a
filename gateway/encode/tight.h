/*
 * encode/tight.h: boxes of pixels as Tight rectangles, for viewers with 24-bit colour.
 *
 * Each rectangle resets its zlib stream and so stands alone: any viewer can decode it whatever it
 * was sent before, and any thread can write it.
 */
#pragma once

#include "encode/deflate.h"
#include "rfb/rects.h"
#include "screen/frame.h"
#include "screen/kernels.h"

/* The qualities of Tight. They are few, so that viewers with different settings share updates. */
enum tight_quality {
    TIGHT_EXACT,
    TIGHT_HIGH,
    TIGHT_NORMAL,

    TIGHT_LOW,
    TIGHT_LOWER,
    TIGHT_LOWEST,
};

/* The quality for a viewer's quality level, which is 0 to 9 or RFB_NO_JPEG. */
enum tight_quality tight_quality_for(int level);

/* The Tight encoder's working memory, for one thread at a time. */
struct tight;

struct tight *tight_new(const struct kernels *kernels);
void tight_free(struct tight *self);

/* Chooses how the zlib stream of each later rectangle ends. At first it is finished. */
void tight_set_stream_end(struct tight *self, enum deflate_end end);

/*
 * Encodes a box that is within the limits of screen/boxes.h. The quality applies to photographs,
 * and from TIGHT_LOWER on also to whatever is too colourful for a palette.
 */
void tight_encode(struct tight *self, const struct frame *frame, box_t box,
                  enum tight_quality quality, struct rects *out);

/*
 * Encodes part of a video, all of it as JPEG, with colour at the half resolution that video has.
 * The box has tight_encode's limits, and goes to that function if it is small or has to be exact.
 */
void tight_encode_video(struct tight *self, const struct frame *frame, box_t box,
                        enum tight_quality quality, struct rects *out);
