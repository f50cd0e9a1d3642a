/* screen/content.h: which parts of a box are photographs, where JPEG's errors do not show. */
#pragma once

#include "screen/frame.h"
#include "screen/kernels.h"

/* Adds the box's photographs to `photos`. The rest of the box is text, lines or flat colour. */
void content_find_photos(const struct kernels *kernels, const struct frame *frame, box_t box,
                         region_t *photos);

/* Whether the whole box looks like a frame of video, which is far smoother than a photograph. */
bool content_is_video(const struct kernels *kernels, const struct frame *frame, box_t box);
