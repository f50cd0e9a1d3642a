/* screen/boxes.h: from a region to the boxes that are handed to an encoder. */
#pragma once

#include "screen/region.h"

enum {
    BOXES_MAX_WIDTH = 2048,      /* Tight's limit */
    BOXES_MAX_AREA = 128 * 1024, /* about a millisecond of work, which stays in a core's cache */
};

/* A growing list of boxes. All zero is an empty list. */
struct boxes {
    box_t *items;
    int count;
    int capacity;
};

void boxes_destroy(struct boxes *self);
void boxes_append(struct boxes *self, box_t box);

/*
 * Appends boxes that cover the region and stay within its extents. Every rectangle has a fixed
 * cost, so neighbours are joined where that takes in few other pixels.
 */
void boxes_join(struct boxes *self, const region_t *region);

/* Does as boxes_join, and cuts the boxes to the limits above. */
void boxes_cover(struct boxes *self, const region_t *region);
