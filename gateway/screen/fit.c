#include "screen/fit.h"

#include <stdlib.h>

enum {
    MIN_GAIN_TILES = 3
}; /* fewer match by chance, and save less than a copy costs a viewer */

static int tile_gain(const struct fit *self, int column, int row)
{
    bool changed = tile_at(self->still, column, row)->rows != 0;
    bool mismatched = tile_at(self->moved, column, row)->rows != 0;
    if (changed == mismatched)
        return 0;
    box_t tile = box_intersection(pixels_of(box_at(column, row, 1, 1)), self->area);
    if (region_has_point(self->taken, (tile.x1 + tile.x2) / 2, (tile.y1 + tile.y2) / 2))
        return 0;
    return changed ? 1 : -1;
}

struct candidate {
    box_t tiles;
    int gain;
};

/* Kadane's search for the run of rows with the greatest sum. Of equal boxes the smallest wins. */
static void try_columns(struct candidate *best, const int *row_sums, box_t span)
{
    int gain = 0;
    box_t tiles = span;
    for (int row = span.y1; row < span.y2; row++) {
        if (gain <= 0) {
            gain = 0;
            tiles.y1 = row;
        }
        gain += row_sums[row - span.y1];
        tiles.y2 = row + 1;
        if (gain > best->gain || (gain == best->gain && box_area(tiles) < box_area(best->tiles)))
            *best = (struct candidate){tiles, gain};
    }
}

static struct candidate best_tiles(const struct fit *self)
{
    box_t all = tiles_under(self->area);
    size_t height = (size_t)box_height(all);
    int *gains = must_calloc(box_area(all), sizeof *gains); /* column after column */
    for (int column = all.x1, i = 0; column < all.x2; column++)
        for (int row = all.y1; row < all.y2; row++)
            gains[i++] = tile_gain(self, column, row);

    struct candidate best = {0};
    for (int first = all.x1; first < all.x2; first++) {
        int row_sums[FRAME_MAX_SIDE / TILE_HEIGHT] = {0};
        for (int last = first; last < all.x2; last++) {
            const int *column = gains + (size_t)(last - all.x1) * height;
            for (size_t i = 0; i < height; i++)
                row_sums[i] += column[i];
            try_columns(&best, row_sums, (box_t){first, all.y1, last + 1, all.y2});
        }
    }
    free(gains);
    return best;
}

/* What copying one more column or row of pixels beside the core's tiles would gain. */
typedef int line_gain(const struct fit *self, box_t core, int position);

static int column_gain(const struct fit *self, box_t core, int x)
{
    int gain = 0;
    for (int row = core.y1; row < core.y2; row++)
        gain += (int)(tile_at(self->still, x / TILE_WIDTH, row)->columns >> x % TILE_WIDTH & 1) -
                (int)(tile_at(self->moved, x / TILE_WIDTH, row)->columns >> x % TILE_WIDTH & 1);
    return gain;
}

static int row_gain(const struct fit *self, box_t core, int y)
{
    int gain = 0;
    for (int column = core.x1; column < core.x2; column++)
        gain += (tile_at(self->still, column, y / TILE_HEIGHT)->rows >> y % TILE_HEIGHT & 1) -
                (tile_at(self->moved, column, y / TILE_HEIGHT)->rows >> y % TILE_HEIGHT & 1);
    return gain;
}

/*
 * How many of the `room` lines from `start` on to take. Blank margins are taken too: the box then
 * stays the same from frame to frame, and the copies of skipped frames add up to one.
 */
static int grow(const struct fit *self, box_t core, line_gain *gain_of, int start, int direction,
                int room)
{
    int best = 0;
    int best_gain = 0;
    int gain = 0;
    for (int i = 0; i < room; i++) {
        gain += gain_of(self, core, start + i * direction);
        if (gain >= best_gain) {
            best_gain = gain;
            best = i + 1;
        }
    }
    return best;
}

box_t fit_best_box(const struct fit *self)
{
    struct candidate core = best_tiles(self);
    if (core.gain < MIN_GAIN_TILES)
        return (box_t){0};

    /* The edge of a scrolling pane lies anywhere within a tile: find it to the pixel. */
    box_t area = self->area;
    box_t box = box_intersection(pixels_of(core.tiles), area);
    box.x1 -= grow(self, core.tiles, column_gain, box.x1 - 1, -1, box.x1 - area.x1);
    box.x2 += grow(self, core.tiles, column_gain, box.x2, 1, area.x2 - box.x2);
    box.y1 -= grow(self, core.tiles, row_gain, box.y1 - 1, -1, box.y1 - area.y1);
    box.y2 += grow(self, core.tiles, row_gain, box.y2, 1, area.y2 - box.y2);
    return box;
}
