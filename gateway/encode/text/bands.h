/* encode/text/bands.h: from a region to the boxes that are handed to the text encoder. */
#pragma once

#include "screen/boxes.h"
#include "screen/frame.h"

/*
 * Appends boxes within the frame that cover the region. Text that the viewer knows costs almost
 * nothing, but a glyph that is cut in two is new. So the boxes are generous, and may overlap.
 */
void bands_cover(struct boxes *boxes, const struct frame *frame, const region_t *region);
