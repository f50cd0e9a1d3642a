#include "screen/tiles.h"

#include <stdlib.h>
#include <string.h>

void tile_map_destroy(struct tile_map *self)
{
    free(self->tiles);
    *self = (struct tile_map){0};
}

void tile_map_reset(struct tile_map *self, const struct frame *frame, box_t area)
{
    box_t all = tiles_under(frame_box(frame));
    if (self->width != all.x2 || self->height != all.y2) {
        free(self->tiles);
        *self = (struct tile_map){must_calloc(box_area(all), sizeof(struct tile)), all.x2, all.y2};
    }
    box_t tiles = tiles_under(area);
    for (int row = tiles.y1; row < tiles.y2; row++)
        memset(tile_at(self, tiles.x1, row), 0, (size_t)box_width(tiles) * sizeof(struct tile));
}

static inline void mark(struct tile *tile, uint64_t columns, int y)
{
    tile->columns |= columns;
    tile->rows |= (uint16_t)((columns != 0) << (y % TILE_HEIGHT));
}

/* Goes row by row and not tile by tile, because that is the order in which memory is fastest. */
void tiles_compare(const struct comparison *comparison, box_t box)
{
    const struct frame *before = comparison->before;
    struct offset offset = comparison->offset;
    box_t tiles = tiles_under(box);
    int skipped = box.x1 % TILE_WIDTH;
    int head = skipped ? MIN(TILE_WIDTH - skipped, box_width(box)) : 0;
    struct mismatch found[FRAME_MAX_SIDE / TILE_WIDTH];

    for (int y = box.y1; y < box.y2; y++) {
        struct rows rows = {frame_at(comparison->after, box.x1, y), frame_at(before, box.x1, y),
                            frame_at(before, box.x1 - offset.dx, y - offset.dy), before->width};
        if (head > 0) {
            comparison->kernels->compare(rows, head, found);
            found[0] = (struct mismatch){found[0].still << skipped, found[0].moved << skipped};
        }
        comparison->kernels->compare(rows_after(rows, head), box_width(box) - head,
                                     found + (head > 0));

        struct tile *tile = tile_at(comparison->still, tiles.x1, y / TILE_HEIGHT);
        for (int i = 0; i < box_width(tiles); i++)
            mark(tile + i, found[i].still, y);
        tile = comparison->moved ? tile_at(comparison->moved, tiles.x1, y / TILE_HEIGHT) : NULL;
        for (int i = 0; tile && i < box_width(tiles); i++)
            mark(tile + i, found[i].moved, y);
    }
}

/* A mask of the bits `from` to `to` - 1, which must be at least one. */
static uint64_t bit_range(int from, int to)
{
    return UINT64_MAX >> (64 - (to - from)) << from;
}

static box_t differences_in_tile(const struct tile_map *self, int column, int row, box_t limit)
{
    const struct tile *tile = tile_at(self, column, row);
    if (!tile->rows)
        return (box_t){0};

    box_t whole = pixels_of(box_at(column, row, 1, 1));
    box_t part = box_shifted(box_intersection(whole, limit), -whole.x1, -whole.y1);
    uint64_t columns = tile->columns & bit_range(part.x1, part.x2);
    uint64_t rows = tile->rows & bit_range(part.y1, part.y2);
    if (!columns || !rows)
        return (box_t){0};

    box_t found = {__builtin_ctzll(columns), __builtin_ctzll(rows), 64 - __builtin_clzll(columns),
                   64 - __builtin_clzll(rows)};
    return box_shifted(found, whole.x1, whole.y1);
}

void tile_map_collect(const struct tile_map *self, const region_t *area, region_t *out)
{
    int count;
    const box_t *boxes = region_boxes(area, &count);
    for (const box_t *box = boxes; box < boxes + count; box++) {
        box_t tiles = tiles_under(*box);
        for (int row = tiles.y1; row < tiles.y2; row++) {
            box_t run = {0}; /* neighbouring tiles make one box */
            for (int column = tiles.x1; column < tiles.x2; column++) {
                box_t found = differences_in_tile(self, column, row, *box);
                if (box_is_empty(found))
                    region_add_box(out, run);
                run = box_is_empty(found) ? found : box_around(run, found);
            }
            region_add_box(out, run);
        }
    }
}
