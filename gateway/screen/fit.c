#include "screen/fit.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAIN = 4,
    MIN_GAIN = 3 * GAIN, /* fewer tiles match by chance, and save less than a copy costs a viewer */
};

static int gain_of(bool changed, bool mismatched)
{
    /* It has to be painted either way, but it may belong to a pane with a motion of its own. */
    if (changed && mismatched)
        return -1;
    return GAIN * (changed - mismatched);
}

/* The gains of the tiles in `span`, column after column. */
struct gains {
    box_t span;
    int8_t *values;
};

static int8_t *gain_at(const struct gains *gains, int column, int row)
{
    return gains->values + (ptrdiff_t)(column - gains->span.x1) * box_height(gains->span) +
           (row - gains->span.y1);
}

static void fill_gains(const struct fit *self, struct gains *gains)
{
    for (int column = gains->span.x1; column < gains->span.x2; column++)
        for (int row = gains->span.y1; row < gains->span.y2; row++)
            *gain_at(gains, column, row) = (int8_t)gain_of(tile_at(self->still, column, row)->rows,
                                                           tile_at(self->moved, column, row)->rows);
    int count;
    const box_t *taken = region_boxes(self->taken, &count);
    for (int i = 0; i < count; i++) {
        box_t tiles = box_intersection(tiles_under(taken[i]), gains->span);
        for (int column = tiles.x1; !box_is_empty(tiles) && column < tiles.x2; column++)
            memset(gain_at(gains, column, tiles.y1), 0, (size_t)box_height(tiles));
    }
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

static struct candidate search_every_box(const struct gains *gains, box_t span)
{
    struct candidate best = {0};
    for (int first = span.x1; first < span.x2; first++) {
        int row_sums[FRAME_MAX_SIDE / TILE_HEIGHT] = {0};
        for (int last = first; last < span.x2; last++) {
            const int8_t *column = gain_at(gains, last, span.y1);
            for (int i = 0; i < box_height(span); i++)
                row_sums[i] += column[i];
            try_columns(&best, row_sums, (box_t){first, span.y1, last + 1, span.y2});
        }
    }
    return best;
}

/* The tiles within `span` that gain (sign 1) or lose (-1): the box around them, and how much. */
static struct candidate gather(const struct gains *gains, box_t span, int sign)
{
    struct candidate found = {{span.x2, span.y2, span.x1, span.y1}, 0};
    for (int column = span.x1; column < span.x2; column++) {
        for (int row = span.y1; row < span.y2; row++) {
            int amount = sign * *gain_at(gains, column, row);
            if (amount <= 0)
                continue;
            box_t *box = &found.tiles;
            *box =
                (box_t){MIN(box->x1, column), MIN(box->y1, row), column + 1, MAX(box->y2, row + 1)};
            found.gain += amount;
        }
    }
    return found;
}

static struct candidate best_tiles(const struct fit *self)
{
    struct gains gains = {tiles_under(self->area), NULL};
    gains.values = must_calloc(box_area(gains.span), sizeof *gains.values);
    fill_gains(self, &gains);

    /* In a plain scroll nothing among the tiles that gain loses, and there is no need to search. */
    struct candidate best = gather(&gains, gains.span, 1);
    if (best.gain >= MIN_GAIN && gather(&gains, best.tiles, -1).gain > 0)
        best = search_every_box(&gains, best.tiles);
    free(gains.values);
    return best;
}

/* What copying one more column or row of pixels beside the core's tiles would gain. */
typedef int line_gain(const struct fit *self, box_t core, int position);

static int column_gain(const struct fit *self, box_t core, int x)
{
    int gain = 0;
    for (int row = core.y1; row < core.y2; row++)
        gain += gain_of(tile_at(self->still, x / TILE_WIDTH, row)->columns >> x % TILE_WIDTH & 1,
                        tile_at(self->moved, x / TILE_WIDTH, row)->columns >> x % TILE_WIDTH & 1);
    return gain;
}

static int row_gain(const struct fit *self, box_t core, int y)
{
    int gain = 0;
    for (int column = core.x1; column < core.x2; column++)
        gain += gain_of(tile_at(self->still, column, y / TILE_HEIGHT)->rows >> y % TILE_HEIGHT & 1,
                        tile_at(self->moved, column, y / TILE_HEIGHT)->rows >> y % TILE_HEIGHT & 1);
    return gain;
}

/*
 * How many of the `room` lines from `start` on to take. Blank margins are taken too: the box then
 * stays the same from frame to frame, and the copies of skipped frames add up to one.
 */
static int grow(const struct fit *self, box_t core, line_gain *gain_of_line, int start,
                int direction, int room)
{
    int best = 0;
    int best_gain = 0;
    int gain = 0;
    for (int i = 0; i < room; i++) {
        gain += gain_of_line(self, core, start + i * direction);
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
    if (core.gain < MIN_GAIN)
        return (box_t){0};

    /* The edge of a scrolling pane may lie within the outermost tiles, or beyond them. */
    box_t inner = core.tiles;
    int margin_x = box_width(inner) > 2;
    int margin_y = box_height(inner) > 2;
    inner =
        (box_t){inner.x1 + margin_x, inner.y1 + margin_y, inner.x2 - margin_x, inner.y2 - margin_y};

    box_t area = self->area;
    box_t box = box_intersection(pixels_of(inner), area);
    box.x1 -= grow(self, core.tiles, column_gain, box.x1 - 1, -1, box.x1 - area.x1);
    box.x2 += grow(self, core.tiles, column_gain, box.x2, 1, area.x2 - box.x2);
    box.y1 -= grow(self, core.tiles, row_gain, box.y1 - 1, -1, box.y1 - area.y1);
    box.y2 += grow(self, core.tiles, row_gain, box.y2, 1, area.y2 - box.y2);
    return box;
}
