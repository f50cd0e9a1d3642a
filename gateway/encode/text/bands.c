#include "encode/text/bands.h"

enum {
    WASTE_FACTOR = 8,       /* a box may be this many times the size of what it has to cover */
    MAX_STRIP_GAP = 24,     /* rows; changes that are further apart get a box each */
    BAND_AREA = 256 * 1024, /* so that the viewer decodes one band while the next travels */
    LOOK_BACK = 8,          /* boxes */
    SEARCH_ROWS = 24,       /* each way, for the gap between two lines */
};

static int count_changes(const struct frame *frame, int y)
{
    const uint32_t *row = frame_at(frame, 0, y);
    const uint32_t *above = row - frame->width;
    int count = 0;
    for (int x = 0; x < frame->width; x++)
        count += row[x] != above[x];
    return count;
}

/* Finds where a band starts: at the row near its usual place that is most like the one above it. */
static int find_band_top(const struct frame *frame, int band, int band_height)
{
    int y = band * band_height;
    if (y == 0 || y + 2 * SEARCH_ROWS > frame->height)
        return y == 0 ? 0 : frame->height;
    int best_y = y;
    int fewest = INT32_MAX;
    for (int row = y - SEARCH_ROWS; row < y + SEARCH_ROWS && fewest > 0; row++) {
        int count = count_changes(frame, row);
        best_y = count < fewest ? row : best_y;
        fewest = MIN(fewest, count);
    }
    return best_y;
}

/* Appends a box, unless one from `first` on has it already. */
static void append_once(struct boxes *boxes, int first, box_t box)
{
    for (int i = MAX(first, boxes->count - LOOK_BACK); i < boxes->count; i++)
        if (box_contains(boxes->items[i], box))
            return;
    boxes_append(boxes, box);
}

/* A large change goes in whole bands, so that a page is cut just as it was the last time. */
static void append_in_bands(struct boxes *boxes, int first, const struct frame *frame, box_t box)
{
    if (box_area(box) < BAND_AREA / 2) {
        /* A column starts below the background and ends in it. */
        box_t taller = {box.x1, box.y1 - 1, box.x2, box.y2 + 1};
        append_once(boxes, first, box_intersection(taller, frame_box(frame)));
        return;
    }
    int band_height = MAX(BAND_AREA / frame->width, 4 * SEARCH_ROWS);
    box_t band = 2 * box_width(box) > frame->width ? frame_box(frame) : box;
    int next = MAX(box.y1 - 2 * SEARCH_ROWS, 0) / band_height;
    for (band.y2 = find_band_top(frame, next++, band_height); band.y2 < box.y2;) {
        band.y1 = band.y2;
        band.y2 = find_band_top(frame, next++, band_height);
        if (band.y2 > box.y1)
            append_once(boxes, first, band);
    }
}

/* Covers a part of the region that has no wide gap from top to bottom. */
static void cover_strip(struct boxes *boxes, int first, const struct frame *frame,
                        const region_t *region, box_t extents)
{
    region_t strip = region_copy(region);
    region_clip(&strip, extents);
    struct boxes joined = {0};
    if (WASTE_FACTOR * region_area(&strip) >= box_area(extents))
        boxes_append(&joined, extents);
    else
        boxes_join(&joined, &strip);
    for (int i = 0; i < joined.count; i++)
        append_in_bands(boxes, first, frame, joined.items[i]);
    boxes_destroy(&joined);
    region_destroy(&strip);
}

void bands_cover(struct boxes *boxes, const struct frame *frame, const region_t *region)
{
    int count;
    const box_t *parts = region_boxes(region, &count);
    int first = boxes->count;
    box_t extents = {0};
    for (int i = 0; i < count; i++) {
        extents = box_around(extents, parts[i]);
        if (i + 1 == count || parts[i + 1].y1 > extents.y2 + MAX_STRIP_GAP) {
            cover_strip(boxes, first, frame, region, extents);
            extents = (box_t){0};
        }
    }
}
