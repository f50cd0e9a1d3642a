/* screen/tiles.h: where two frames differ, kept tile by tile. */
#pragma once

#include "screen/frame.h"
#include "screen/kernels.h"

enum {
    TILE_WIDTH = 64, /* the bits of `columns` */
    TILE_HEIGHT = 16 /* the bits of `rows`; about a line of text */
};

/* Which columns and which rows of one tile hold a pixel that differs. */
struct tile {
    uint64_t columns;
    uint16_t rows;
};

/* The tiles of a whole frame. All zero is a map of no size. */
struct tile_map {
    struct tile *tiles;
    int width; /* in tiles */
    int height;
};

void tile_map_destroy(struct tile_map *self);

/* Fits the map to the frame, and marks every tile that touches `area` as equal. */
void tile_map_reset(struct tile_map *self, const struct frame *frame, box_t area);

struct offset {
    int dx;
    int dy;
};

struct comparison {
    const struct kernels *kernels;
    const struct frame *before;
    const struct frame *after;
    struct tile_map *still; /* is marked where they differ in place */
    struct tile_map *moved; /* unless NULL, is marked where they differ with `before` shifted */
    struct offset offset;
};

/*
 * Compares the frames within the box, and marks the differences in the maps. The box, and the box
 * that the offset brings it from, lie within the frames.
 */
void tiles_compare(const struct comparison *comparison, box_t box);

/* Adds to `out` boxes that cover the differences within `area`, and little else. */
void tile_map_collect(const struct tile_map *self, const region_t *area, region_t *out);

static inline struct tile *tile_at(const struct tile_map *self, int column, int row)
{
    return self->tiles + (ptrdiff_t)row * self->width + column;
}

/* The tiles that a box of pixels touches. */
static inline box_t tiles_under(box_t pixels)
{
    return (box_t){pixels.x1 / TILE_WIDTH, pixels.y1 / TILE_HEIGHT, howmany(pixels.x2, TILE_WIDTH),
                   howmany(pixels.y2, TILE_HEIGHT)};
}

/* The pixels of a box of tiles. They may reach past the frame. */
static inline box_t pixels_of(box_t tiles)
{
    return (box_t){tiles.x1 * TILE_WIDTH, tiles.y1 * TILE_HEIGHT, tiles.x2 * TILE_WIDTH,
                   tiles.y2 * TILE_HEIGHT};
}
