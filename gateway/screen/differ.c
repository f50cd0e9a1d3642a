#include "screen/differ.h"

#include <assert.h>

#include "screen/fit.h"

enum {
    MAX_WRONG_GUESSES = 2,  /* each costs a pass over the changed pixels */
    MAX_BOXES_PER_MOVE = 3, /* enough for a window that slides under another */
};

void differ_init(struct differ *self, const struct kernels *kernels)
{
    *self = (struct differ){.kernels = kernels, .motion = motion_new()};
}

void differ_destroy(struct differ *self)
{
    motion_free(self->motion);
    tile_map_destroy(&self->still);
    tile_map_destroy(&self->moved);
}

/* Fills `still`, and returns the pixels of the smallest box of tiles around every change. */
static box_t compare_in_place(struct differ *self, const struct frame *before,
                              const struct frame *after, const region_t *damage)
{
    tile_map_reset(&self->still, after, region_extents(damage));
    int count;
    const box_t *boxes = region_boxes(damage, &count);
    for (int i = 0; i < count; i++)
        tile_map_compare(&self->still, self->kernels, before, after, boxes[i], 0, 0);

    box_t tiles = tiles_under(region_extents(damage));
    box_t changed = {0};
    for (int row = tiles.y1; row < tiles.y2; row++)
        for (int column = tiles.x1; column < tiles.x2; column++)
            if (tile_at(&self->still, column, row)->rows)
                changed = box_around(changed, box_at(column, row, 1, 1));
    return box_intersection(pixels_of(changed), frame_box(after));
}

/* Confirms a guess against the pixels. If it saves enough, it joins `out` and `taken` grows. */
static bool try_move(struct differ *self, const struct frame *before, const struct frame *after,
                     box_t changed, struct offset guess, region_t *taken, struct delta *out)
{
    box_t area = box_intersection(changed, box_shifted(frame_box(before), guess.dx, guess.dy));
    if (box_is_empty(area))
        return false;
    tile_map_reset(&self->moved, after, area);
    tile_map_compare(&self->moved, self->kernels, before, after, area, guess.dx, guess.dy);

    struct move move = {region_empty(), guess.dx, guess.dy};
    struct fit fit = {&self->still, &self->moved, area, taken};
    for (int i = 0; i < MAX_BOXES_PER_MOVE; i++) {
        region_t part = region_of_box(fit_best_box(&fit));
        region_subtract(&part, taken);
        region_add(&move.to, &part);
        region_add(taken, &part);
        bool found = !region_is_empty(&part);
        region_destroy(&part);
        if (!found)
            break;
    }
    if (region_is_empty(&move.to)) {
        region_destroy(&move.to);
        return false;
    }
    tile_map_collect(&self->moved, &move.to, &out->dirty);
    out->moves[out->move_count++] = move;
    return true;
}

void differ_compare(struct differ *self, const struct frame *before, const struct frame *after,
                    const region_t *damage, struct delta *out)
{
    assert(before->width == after->width && before->height == after->height);
    assert(delta_is_empty(out));
    if (region_is_empty(damage))
        return;
    box_t changed = compare_in_place(self, before, after, damage);
    if (box_is_empty(changed))
        return;

    region_t taken = region_empty();
    struct offset guess;
    int wrong_guesses = 0;
    motion_search(self->motion, before, after, &self->still, changed);
    while (out->move_count < DELTA_MAX_MOVES && wrong_guesses < MAX_WRONG_GUESSES &&
           motion_next_guess(self->motion, &taken, &guess))
        wrong_guesses += !try_move(self, before, after, changed, guess, &taken, out);

    region_t unmoved = region_of_box(changed);
    region_subtract(&unmoved, &taken);
    tile_map_collect(&self->still, &unmoved, &out->dirty);
    region_destroy(&unmoved);
    region_destroy(&taken);
}
