#include "screen/region.h"

#include <stdlib.h>

/* Treats a failure of pixman as a lack of memory, which is its only cause. */
static void check(pixman_bool_t succeeded)
{
    if (!succeeded)
        must_have(NULL);
}

region_t region_empty(void)
{
    region_t self;
    pixman_region32_init(&self);
    return self;
}

region_t region_of_box(box_t box)
{
    region_t self = region_empty();
    region_add_box(&self, box);
    return self;
}

region_t region_copy(const region_t *other)
{
    region_t self = region_empty();
    check(pixman_region32_copy(&self, other));
    return self;
}

void region_destroy(region_t *self)
{
    pixman_region32_fini(self);
}

void region_clear(region_t *self)
{
    pixman_region32_clear(self);
}

void region_add(region_t *self, const region_t *other)
{
    check(pixman_region32_union(self, self, other));
}

void region_add_box(region_t *self, box_t box)
{
    if (!box_is_empty(box))
        check(pixman_region32_union_rect(self, self, box.x1, box.y1, (unsigned)box_width(box),
                                         (unsigned)box_height(box)));
}

void region_subtract(region_t *self, const region_t *other)
{
    check(pixman_region32_subtract(self, self, other));
}

void region_subtract_box(region_t *self, box_t box)
{
    region_t other = region_of_box(box);
    region_subtract(self, &other);
    region_destroy(&other);
}

void region_intersect(region_t *self, const region_t *other)
{
    check(pixman_region32_intersect(self, self, other));
}

void region_clip(region_t *self, box_t box)
{
    region_t limit = region_of_box(box);
    region_intersect(self, &limit);
    region_destroy(&limit);
}

void region_shift(region_t *self, int dx, int dy)
{
    pixman_region32_translate(self, dx, dy);
}

/* Moves every edge outward to a multiple of `step`, a power of two. */
static void snap_to_grid(region_t *self, int step)
{
    int count;
    const box_t *boxes = region_boxes(self, &count);
    box_t *snapped = must_calloc((size_t)count, sizeof *snapped);
    for (int i = 0; i < count; i++)
        snapped[i] = (box_t){boxes[i].x1 & -step, boxes[i].y1 & -step,
                             (boxes[i].x2 + step - 1) & -step, (boxes[i].y2 + step - 1) & -step};
    region_destroy(self);
    check(pixman_region32_init_rects(self, snapped, count));
    free(snapped);
}

void region_simplify(region_t *self, int max_boxes)
{
    box_t extents = region_extents(self);
    for (int step = 8; pixman_region32_n_rects(self) > max_boxes; step *= 2) {
        snap_to_grid(self, step);
        region_clip(self, extents);
    }
}

void region_truncate(region_t *self, size_t max_area)
{
    int count;
    const box_t *boxes = region_boxes(self, &count);
    size_t area = 0;
    for (int first = 0, next; first < count; first = next) {
        size_t band_width = 0;
        for (next = first; next < count && boxes[next].y1 == boxes[first].y1; next++)
            band_width += (size_t)box_width(boxes[next]);

        int rows_that_fit = (int)((max_area - area) / MAX(band_width, 1));
        if (rows_that_fit < box_height(boxes[first])) {
            box_t kept = region_extents(self);
            kept.y2 = boxes[first].y1 + MAX(rows_that_fit, 1);
            region_clip(self, kept);
            return;
        }
        area += band_width * (size_t)box_height(boxes[first]);
    }
}

bool region_is_empty(const region_t *self)
{
    return !pixman_region32_not_empty(self);
}

bool region_equal(const region_t *a, const region_t *b)
{
    /* pixman tells empty regions apart by where they last had pixels. */
    return (region_is_empty(a) && region_is_empty(b)) || pixman_region32_equal(a, b);
}

bool region_has_point(const region_t *self, int x, int y)
{
    return pixman_region32_contains_point(self, x, y, NULL);
}

box_t region_extents(const region_t *self)
{
    return *pixman_region32_extents(self);
}

size_t region_area(const region_t *self)
{
    int count;
    const box_t *boxes = region_boxes(self, &count);
    size_t area = 0;
    for (int i = 0; i < count; i++)
        area += box_area(boxes[i]);
    return area;
}

const box_t *region_boxes(const region_t *self, int *count)
{
    return pixman_region32_rectangles(self, count);
}

bool region_touches(const region_t *self, box_t box)
{
    return !box_is_empty(box) &&
           pixman_region32_contains_rectangle(self, &box) != PIXMAN_REGION_OUT;
}
