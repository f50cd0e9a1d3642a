/* pipeline/feed_send.h: puts a viewer's next update together: size, cursor, copies and pixels. */
#pragma once

#include "pipeline/feed.h"

/* Starts an update for a ready feed, if there is anything to say. Returns whether it did. */
bool feed_send(struct feed *self, const struct picture *picture, struct encoder *encoder,
               uint64_t now_us);

/* Starts an update for a feed that is ready, with its curtain in place of the picture. */
void feed_send_curtain(struct feed *self, struct curtains *curtains, struct encoder *encoder,
                       uint64_t now_us);

/*
 * For a viewer that keeps its size, paints black what a smaller frame no longer covers. Returns
 * whether the frame has to wait for the viewer's next update.
 */
bool feed_send_margin(struct feed *self, const struct frame *frame, struct curtains *curtains,
                      struct encoder *encoder, uint64_t now_us);
