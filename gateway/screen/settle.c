#include "screen/settle.h"

#include <string.h>

enum {
    BAR_WIDTH = 4,    /* a text field's caret, which may fade instead of blinking */
    BLOCK_WIDTH = 24, /* a terminal's */
    CARET_HEIGHT = 64,
};

static box_t find_change_in_row(const struct frame *before, const struct frame *after, int x1,
                                int x2, int y)
{
    const uint32_t *old = frame_at(before, 0, y);
    const uint32_t *new = frame_at(after, 0, y);
    if (memcmp(old + x1, new + x1, (size_t)(x2 - x1) * sizeof *old) == 0)
        return (box_t){0};
    while (x1 < x2 && !((old[x1] ^ new[x1]) & PIXEL_RGB))
        x1++;
    while (x1 < x2 && !((old[x2 - 1] ^ new[x2 - 1]) & PIXEL_RGB))
        x2--;
    return (box_t){x1, y, x2, y + 1};
}

static bool fits_caret(box_t box)
{
    return box_width(box) <= BLOCK_WIDTH && box_height(box) <= CARET_HEIGHT;
}

/* The box around the pixels that changed. The search stops once that is larger than a caret. */
static box_t find_change(const struct frame *before, const struct frame *after,
                         const region_t *damage)
{
    box_t change = {0};
    int count;
    const box_t *boxes = region_boxes(damage, &count);
    for (const box_t *box = boxes; box < boxes + count; box++)
        for (int y = box->y1; y < box->y2 && fits_caret(change); y++)
            change = box_around(change, find_change_in_row(before, after, box->x1, box->x2, y));
    return change;
}

/* The FNV-1a hash of the box's pixels. */
static uint64_t hash_box(const struct frame *frame, box_t box)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            hash = (hash ^ (*frame_at(frame, x, y) & PIXEL_RGB)) * UINT64_C(0x100000001b3);
    return hash;
}

void settle_on_frame(struct settle *self, const struct frame *before, const struct frame *after,
                     const region_t *damage, uint64_t now_us)
{
    bool is_resized = before->width != after->width || before->height != after->height;
    box_t change = is_resized ? frame_box(after) : find_change(before, after, damage);
    if (box_is_empty(change))
        return;
    if (is_resized || !fits_caret(change)) {
        *self = (struct settle){.quiet_since_us = now_us};
        return;
    }
    bool is_bar = box_width(change) <= BAR_WIDTH && box_height(change) > 2 * box_width(change);
    if (box_contains(self->spot, change) &&
        (is_bar || hash_box(after, self->spot) == self->spot_before)) {
        self->quiet_since_us = self->quiet_before_spot_us;
    } else {
        self->quiet_before_spot_us = self->quiet_since_us;
        if (!is_bar || !box_is_empty(self->spot)) /* a bar that moves along is a progress bar */
            self->quiet_since_us = now_us;
        self->spot = change;
    }
    self->spot_before = hash_box(before, self->spot);
}
