#include "screen/differ.h"

#include <assert.h>

#include "screen/fit.h"

enum {
    MAX_WRONG_GUESSES = 2,  /* each costs a pass over the changed pixels */
    MAX_BOXES_PER_MOVE = 3, /* enough for a window that slides under another */
};

void differ_init(struct differ *self, const struct kernels *kernels)
{
    *self = (struct differ){.kernels = kernels, .motion = motion_new(kernels)};
}

void differ_destroy(struct differ *self)
{
    motion_free(self->motion);
    tile_map_destroy(&self->still);
    tile_map_destroy(&self->moved);
}

/* One comparison of two frames. */
struct pass {
    const struct frame *before;
    const struct frame *after;
    box_t extents;       /* of the damage */
    region_t uncompared; /* the damage for which `still` is yet to be filled */
    region_t taken;      /* by the moves found so far */
};

static void finish_still_map(struct differ *self, struct pass *pass)
{
    struct comparison in_place = {self->kernels, pass->before, pass->after,
                                  &self->still,  NULL,         {0, 0}};
    int count;
    const box_t *boxes = region_boxes(&pass->uncompared, &count);
    for (int i = 0; i < count; i++)
        tiles_compare(&in_place, boxes[i]);
    region_clear(&pass->uncompared);
}

/*
 * Compares the frames in place and at the guessed offset. It fills both maps in one sweep, which is
 * why the guessing comes before any full comparison.
 */
static void compare_shifted(struct differ *self, struct pass *pass, box_t area, struct offset guess)
{
    tile_map_reset(&self->moved, pass->after, area);
    tiles_compare(&(struct comparison){self->kernels, pass->before, pass->after, &self->still,
                                       &self->moved, guess},
                  area);
    region_subtract_box(&pass->uncompared, area);
}

/* Confirms a guess against the pixels. If it saves enough, it joins `out`. */
static bool try_move(struct differ *self, struct pass *pass, struct offset guess, struct delta *out)
{
    box_t area =
        box_intersection(pass->extents, box_shifted(frame_box(pass->before), guess.dx, guess.dy));
    if (box_is_empty(area))
        return false;
    compare_shifted(self, pass, area, guess);

    struct move move = {region_empty(), guess.dx, guess.dy};
    struct fit fit = {&self->still, &self->moved, area, &pass->taken};
    box_t box;
    for (int i = 0; i < MAX_BOXES_PER_MOVE && !box_is_empty(box = fit_best_box(&fit)); i++) {
        region_t part = region_of_box(box);
        region_subtract(&part, &pass->taken);
        region_add(&move.to, &part);
        region_add(&pass->taken, &part);
        region_destroy(&part);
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
    struct pass pass = {before, after, region_extents(damage), region_copy(damage), region_empty()};
    tile_map_reset(&self->still, after, pass.extents);

    struct offset guess;
    int wrong_guesses = 0;
    motion_search(self->motion, before, after, damage);
    while (out->move_count < DELTA_MAX_MOVES && wrong_guesses < MAX_WRONG_GUESSES &&
           motion_next_guess(self->motion, &pass.taken, &guess))
        wrong_guesses += !try_move(self, &pass, guess, out);
    finish_still_map(self, &pass);

    region_t unmoved = region_copy(damage);
    region_subtract(&unmoved, &pass.taken);
    tile_map_collect(&self->still, &unmoved, &out->dirty);
    region_destroy(&unmoved);
    region_destroy(&pass.uncompared);
    region_destroy(&pass.taken);
}
