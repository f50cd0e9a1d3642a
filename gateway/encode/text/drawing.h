/* encode/text/drawing.h: a box of a frame without its photographs, and its lines of text. */
#pragma once

#include "encode/text/cells.h"
#include "screen/boxes.h"
#include "screen/frame.h"

struct drawing {
    const struct frame *frame;
    box_t box;
    uint32_t background; /* the commonest colour of its top row */

    box_t grid;          /* the cells that it touches, counted in cells */
    uint8_t *cell_kinds; /* of those, in rows; all but CELL_DRAWING count as background */

    /* A bit for each pixel, in rows of `words`. drawing_find_lines makes them. */
    int words;
    uint64_t *changes; /* it differs from the one above */
    uint64_t *corners; /* and from the one to its left */
};

/* Makes a drawing in which no cell is set apart yet. */
void drawing_init(struct drawing *self, const struct frame *frame, box_t box);
void drawing_destroy(struct drawing *self);

/*
 * Appends boxes of at most `max_height` that hold each change once, and where it can one line of
 * text each. Of two boxes that share an x, the upper comes first.
 */
void drawing_find_lines(struct drawing *self, int max_height, struct boxes *lines);

/* Sets bit N of masks[I] if the pixel in row N and column I of the line is a change. */
void drawing_read_changes(const struct drawing *self, box_t line, uint64_t *masks);

/* The kind of the cell that holds this pixel. */
static inline uint8_t *drawing_cell(const struct drawing *self, int x, int y)
{
    return self->cell_kinds + (y / CELL_SIDE - self->grid.y1) * box_width(self->grid) +
           (x / CELL_SIDE - self->grid.x1);
}

static inline uint32_t drawing_pixel(const struct drawing *self, int x, int y)
{
    return *drawing_cell(self, x, y) == CELL_DRAWING ? *frame_at(self->frame, x, y) & PIXEL_RGB
                                                     : self->background;
}
