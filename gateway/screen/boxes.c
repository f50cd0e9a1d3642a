#include "screen/boxes.h"

#include <stdlib.h>

enum {
    LOOK_BACK = 16,     /* a region is sorted from the top, so neighbours are among the last few */
    FREE_WASTE = 1024,  /* pixels that cost about what one more rectangle does */
    WASTE_DIVISOR = 4,  /* and a large box may take in this share of its own size */
    BAND_ALIGNMENT = 16 /* JPEG pads to blocks of this height */
};

struct group {
    box_t box;
    size_t wanted_area;
};

void boxes_destroy(struct boxes *self)
{
    free(self->items);
    *self = (struct boxes){0};
}

void boxes_append(struct boxes *self, box_t box)
{
    if (self->count == self->capacity) {
        self->capacity = MAX(2 * self->capacity, 16);
        self->items = must_realloc(self->items, (size_t)self->capacity * sizeof *self->items);
    }
    self->items[self->count++] = box;
}

static void append_in_bands(struct boxes *self, box_t box)
{
    int width = MIN(box_width(box), BOXES_MAX_WIDTH);
    int height = BOXES_MAX_AREA / width / BAND_ALIGNMENT * BAND_ALIGNMENT;
    for (int y = box.y1; y < box.y2; y += height)
        for (int x = box.x1; x < box.x2; x += width)
            boxes_append(self, box_intersection(box_at(x, y, width, height), box));
}

static bool try_join(struct group *group, box_t box)
{
    struct group joined = {box_around(group->box, box), group->wanted_area + box_area(box)};
    size_t added_waste =
        box_area(joined.box) - MIN(box_area(joined.box), box_area(group->box) + box_area(box));
    size_t all_waste = box_area(joined.box) - joined.wanted_area;
    if (added_waste > FREE_WASTE + box_area(box) ||
        all_waste > FREE_WASTE + joined.wanted_area / WASTE_DIVISOR)
        return false;
    *group = joined;
    return true;
}

void boxes_join(struct boxes *self, const region_t *region)
{
    int count;
    const box_t *boxes = region_boxes(region, &count);
    struct group *groups = must_calloc((size_t)count, sizeof *groups);
    int group_count = 0;

    for (int i = 0; i < count; i++) {
        bool joined = false;
        for (int g = group_count - 1; !joined && g >= MAX(group_count - LOOK_BACK, 0); g--)
            joined = try_join(&groups[g], boxes[i]);
        if (!joined)
            groups[group_count++] = (struct group){boxes[i], box_area(boxes[i])};
    }
    for (int g = 0; g < group_count; g++)
        boxes_append(self, groups[g].box);
    free(groups);
}

void boxes_cover(struct boxes *self, const region_t *region)
{
    struct boxes joined = {0};
    boxes_join(&joined, region);
    for (int i = 0; i < joined.count; i++)
        append_in_bands(self, joined.items[i]);
    boxes_destroy(&joined);
}
