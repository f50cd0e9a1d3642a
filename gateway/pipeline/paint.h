/* pipeline/paint.h: which of the pixels that a viewer is owed go now, how, and how well. */
#pragma once

#include "pipeline/feed.h"

/* Once the copies are in the parcel. Starts its `pixels` and its `video`, if any are due. */
void paint_owed(struct feed *feed, const struct picture *picture, box_t area,
                struct encoder *encoder, struct pending_update *pending, uint64_t now_us);
