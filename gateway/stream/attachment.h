/* stream/attachment.h: ties the stream to its display, each time that it opens and until it is
 * lost. */
#pragma once

#include "stream/stream.h"

struct display_listener attachment_listener(struct stream *self);
