/*
 * encode/tight.h: boxes of pixels as Tight rectangles, for viewers with 24-bit colour.
 *
 * Each rectangle resets its zlib stream and so stands alone: any viewer can decode it whatever it
 * was sent before, and any thread can write it.
 */
#pragma once

#include "encode/rects.h"
#include "screen/frame.h"
#include "screen/kernels.h"

/* Few, so that viewers with different settings still share their updates. */
enum tight_quality {
    TIGHT_EXACT,
    TIGHT_HIGH,
    TIGHT_NORMAL,

    TIGHT_LOW,
    TIGHT_LOWER,
    TIGHT_LOWEST,
};

/* From a viewer's quality level, 0 to 9 or RFB_NO_JPEG. */
enum tight_quality tight_quality_for(int level);

/* Working memory, for one thread at a time. */
struct tight;

struct tight *tight_new(const struct kernels *kernels);
void tight_free(struct tight *self);

/* The box is within the limits of encode/boxes.h. The quality applies to photographs, and from
 * TIGHT_LOWER on also to whatever is too colourful for a palette. */
void tight_encode(struct tight *self, const struct frame *frame, box_t box,
                  enum tight_quality quality, struct rects *out);

/* The same for part of a video: all of it as JPEG, with colour at the half resolution that it had.
 */
void tight_encode_video(struct tight *self, const struct frame *frame, box_t box,
                        enum tight_quality quality, struct rects *out);
