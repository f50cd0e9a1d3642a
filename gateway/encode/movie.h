/*
 * encode/movie.h: a whole picture, frame after frame, as the H.264 samples of a video file.
 *
 * Damage is only a hint, so it compares what it is given with what it has, and tells x264 which
 * macroblocks to pass over. One thread at a time may use it. It needs h264_is_built_in.
 */
#pragma once

#include "screen/frame.h"
#include "util/buffer.h"

struct movie;

/* Makes an encoder with a black picture. An odd side gets one more line of pixels. */
struct movie *movie_new(int width, int height);
void movie_free(struct movie *self);

struct movie_change {
    box_t box;    /* around all that has changed, in whole macroblocks */
    double share; /* of the picture's macroblocks that have */
};

/*
 * Takes a region of a frame of the movie's size into the picture, with the cursor's hot spot at the
 * point. `cursor` may be NULL. The region must cover the cursor wherever that has changed.
 */
struct movie_change movie_paint(struct movie *self, const struct frame *frame,
                                const region_t *region, const struct cursor *cursor, int x, int y);

/*
 * Appends the picture as a sample: NAL units, each after its length in four bytes. The first sample
 * must be a key frame, and each of those begins with the parameter sets. A fine sample also
 * sharpens whatever the coarse ones before it have left.
 */
void movie_encode(struct movie *self, bool is_key, bool is_fine, struct buffer *out);
