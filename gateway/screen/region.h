/* screen/region.h: boxes and sets of pixels. Short names for pixman's, and what it lacks. */
#pragma once

#include <pixman.h>

#include "util/base.h"

/* A rectangle of pixels: x1 and y1 are inside the box, x2 and y2 just outside. */
typedef pixman_box32_t box_t;
typedef pixman_region32_t region_t;

static inline int box_width(box_t box)
{
    return box.x2 - box.x1;
}

static inline int box_height(box_t box)
{
    return box.y2 - box.y1;
}

static inline bool box_is_empty(box_t box)
{
    return box.x2 <= box.x1 || box.y2 <= box.y1;
}

static inline size_t box_area(box_t box)
{
    return box_is_empty(box) ? 0 : (size_t)box_width(box) * (size_t)box_height(box);
}

static inline box_t box_at(int x, int y, int width, int height)
{
    return (box_t){x, y, x + width, y + height};
}

static inline box_t box_shifted(box_t box, int dx, int dy)
{
    return (box_t){box.x1 + dx, box.y1 + dy, box.x2 + dx, box.y2 + dy};
}

static inline box_t box_intersection(box_t a, box_t b)
{
    return (box_t){MAX(a.x1, b.x1), MAX(a.y1, b.y1), MIN(a.x2, b.x2), MIN(a.y2, b.y2)};
}

/* The smallest box that holds both. */
static inline box_t box_around(box_t a, box_t b)
{
    if (box_is_empty(a) || box_is_empty(b))
        return box_is_empty(a) ? b : a;
    return (box_t){MIN(a.x1, b.x1), MIN(a.y1, b.y1), MAX(a.x2, b.x2), MAX(a.y2, b.y2)};
}

static inline bool box_equal(box_t a, box_t b)
{
    return a.x1 == b.x1 && a.y1 == b.y1 && a.x2 == b.x2 && a.y2 == b.y2;
}

static inline bool box_contains(box_t outer, box_t inner)
{
    return box_area(box_intersection(outer, inner)) == box_area(inner);
}

/* Makes an empty region. No region points to itself, so one may be returned and moved freely. */
region_t region_empty(void);
region_t region_of_box(box_t box);
region_t region_copy(const region_t *other);
void region_destroy(region_t *self);

void region_clear(region_t *self);
void region_add(region_t *self, const region_t *other);
void region_add_box(region_t *self, box_t box);
void region_subtract(region_t *self, const region_t *other);
void region_subtract_box(region_t *self, box_t box);
void region_intersect(region_t *self, const region_t *other);
void region_clip(region_t *self, box_t box);
void region_shift(region_t *self, int dx, int dy);

/* Grows the region, within its extents, until it has at most `max_boxes`. */
void region_simplify(region_t *self, int max_boxes);

/* Shrinks the region to about its first `max_area` pixels, from the top. */
void region_truncate(region_t *self, size_t max_area);

bool region_is_empty(const region_t *self);
bool region_equal(const region_t *a, const region_t *b);
bool region_has_point(const region_t *self, int x, int y);
bool region_touches(const region_t *self, box_t box);
box_t region_extents(const region_t *self);
size_t region_area(const region_t *self);

/* The region's boxes, in bands from the top, and from the left within a band. */
const box_t *region_boxes(const region_t *self, int *count);
