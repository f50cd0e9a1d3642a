/* stream/target.h: what the stream shows: the desktop, or one window. stream.h declares the rest.
 */
#pragma once

#include "stream/stream.h"

/* NULL for the desktop. */
void target_set(struct stream *self, const struct window *window);

/* Only with a window: notices that it has been minimised, restored or closed. */
void target_follow(struct stream *self);
