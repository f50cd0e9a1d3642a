/* pipeline/paint.h: which of the pixels that a viewer is owed go now, how, and how well. */
#pragma once

#include "pipeline/feed.h"

/* Sets the feed's `shrink`. A view that has grown is owed again what it has too small. */
void paint_choose_shrink(struct feed *feed, const struct picture *picture);

/* Starts the pending update's `pixels` and `video`, if any are due. Add its copies first. */
void paint_owed(struct feed *feed, const struct picture *picture, box_t area,
                struct encoder *encoder, struct pending_update *pending, uint64_t now_us);
