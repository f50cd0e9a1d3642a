#include "screen/delta.h"

#include <stdlib.h>

enum {
    MAX_DIRTY_BOXES = 256, /* bounds the memory and the arithmetic of a viewer far behind */
    MAX_MOVE_BOXES = DELTA_MAX_COPIES / DELTA_MAX_MOVES,
    MIN_MOVE_AREA = 1024, /* smaller ones are as cheap to paint */
    /* Scrolls that add up leave slivers along the edges of the main move. */
    MIN_SHARE_OF_LARGEST = 16,
};

void delta_init(struct delta *self)
{
    self->move_count = 0;
    self->dirty = region_empty();
}

void delta_destroy(struct delta *self)
{
    delta_clear(self);
    region_destroy(&self->dirty);
}

void delta_forget_moves(struct delta *self)
{
    while (self->move_count > 0)
        region_destroy(&self->moves[--self->move_count].to);
}

void delta_clear(struct delta *self)
{
    delta_forget_moves(self);
    region_clear(&self->dirty);
}

bool delta_is_empty(const struct delta *self)
{
    return self->move_count == 0 && region_is_empty(&self->dirty);
}

/* Where the move puts those of `pixels` that it takes. */
static region_t image_under(const struct move *move, const region_t *pixels)
{
    region_t image = region_copy(pixels);
    region_shift(&image, move->dx, move->dy);
    region_intersect(&image, &move->to);
    return image;
}

static void remove_overwritten(const struct delta *self, region_t *pixels)
{
    for (int i = 0; i < self->move_count; i++)
        region_subtract(pixels, &self->moves[i].to);
}

void delta_carry(const struct delta *self, region_t *pixels)
{
    if (self->move_count == 0 || region_is_empty(pixels))
        return;
    region_t before = region_copy(pixels);
    remove_overwritten(self, pixels);
    for (int i = 0; i < self->move_count; i++) {
        region_t image = image_under(&self->moves[i], &before);
        region_add(pixels, &image);
        region_destroy(&image);
    }
    region_destroy(&before);
}

/* The moves of two deltas in a row: each pair gives one, and so does each move by itself. */
struct chains {
    struct chain {
        struct move move;
        size_t saved_area;
    } items[DELTA_MAX_MOVES * (DELTA_MAX_MOVES + 2)];
    int count;
};

/* Adds a move, joining it to any that has the same offset. Takes over the move's region. */
static void chains_add(struct chains *self, struct move move)
{
    struct chain *twin = self->items;
    while (twin < self->items + self->count &&
           (twin->move.dx != move.dx || twin->move.dy != move.dy))
        twin++;

    if (!move.dx && !move.dy) { /* there and back again */
        region_destroy(&move.to);
    } else if (twin < self->items + self->count) {
        region_add(&twin->move.to, &move.to);
        region_destroy(&move.to);
    } else {
        self->items[self->count++] = (struct chain){.move = move};
    }
}

/* Adds the moves of `first` followed by `second`. Takes the moves out of `first`. */
static void chains_link(struct chains *self, struct delta *first, const struct delta *second)
{
    for (const struct move *late = second->moves; late < second->moves + second->move_count;
         late++) {
        struct move alone = {region_copy(&late->to), late->dx, late->dy};
        for (const struct move *early = first->moves; early < first->moves + first->move_count;
             early++) {
            struct move both = {image_under(late, &early->to), early->dx + late->dx,
                                early->dy + late->dy};
            region_subtract(&alone.to, &both.to);
            chains_add(self, both);
        }
        chains_add(self, alone);
    }
    for (int i = 0; i < first->move_count; i++) {
        remove_overwritten(second, &first->moves[i].to);
        chains_add(self, first->moves[i]);
    }
    first->move_count = 0;
}

static int by_saved_area(const void *left, const void *right)
{
    size_t a = ((const struct chain *)left)->saved_area;
    size_t b = ((const struct chain *)right)->saved_area;
    return (a < b) - (a > b);
}

static void keep_best(struct delta *self, struct chains *chains)
{
    struct chain *end = chains->items + chains->count;
    for (struct chain *chain = chains->items; chain < end; chain++) {
        region_t saved = region_copy(&chain->move.to);
        region_subtract(&saved, &self->dirty);
        chain->saved_area = region_area(&saved);
        region_destroy(&saved);
    }
    qsort(chains->items, (size_t)chains->count, sizeof *chains->items, by_saved_area);

    for (struct chain *chain = chains->items; chain < end; chain++) {
        size_t needed = MAX(MIN_MOVE_AREA, chains->items[0].saved_area / MIN_SHARE_OF_LARGEST);
        int boxes;
        region_boxes(&chain->move.to, &boxes);
        if (self->move_count < DELTA_MAX_MOVES && chain->saved_area >= needed &&
            boxes <= MAX_MOVE_BOXES) {
            self->moves[self->move_count++] = chain->move;
        } else {
            region_add(&self->dirty, &chain->move.to);
            region_destroy(&chain->move.to);
        }
    }
}

void delta_append(struct delta *self, const struct delta *next)
{
    if (delta_is_empty(self)) { /* a viewer that keeps up */
        for (int i = 0; i < next->move_count; i++) {
            self->moves[i] = next->moves[i];
            self->moves[i].to = region_copy(&next->moves[i].to);
        }
        self->move_count = next->move_count;
        region_add(&self->dirty, &next->dirty);
    } else {
        struct chains chains = {.count = 0};
        chains_link(&chains, self, next);
        delta_carry(next, &self->dirty);
        region_add(&self->dirty, &next->dirty);
        keep_best(self, &chains);
    }
    region_simplify(&self->dirty, MAX_DIRTY_BOXES);
}

void delta_add_extent(const struct delta *self, region_t *out)
{
    region_add(out, &self->dirty);
    for (int i = 0; i < self->move_count; i++)
        region_add(out, &self->moves[i].to);
}

bool delta_touches(const struct delta *self, box_t box)
{
    for (int i = 0; i < self->move_count; i++)
        if (region_touches(&self->moves[i].to, box))
            return true;
    return region_touches(&self->dirty, box);
}

void delta_drop_moves(struct delta *self)
{
    for (int i = 0; i < self->move_count; i++)
        region_add(&self->dirty, &self->moves[i].to);
    delta_forget_moves(self);
}

/*
 * Lists a move's boxes as copies. Those at the front of the motion go first, so that each is read
 * before it is overwritten.
 */
static int list_copies(const struct move *move, const box_t *boxes, int count, struct copy *copies)
{
    for (int first = 0, end; first < count; first = end) {
        for (end = first; end < count && boxes[end].y1 == boxes[first].y1;)
            end++;
        struct copy *band = copies + (move->dy > 0 ? count - end : first);
        for (int i = first; i < end; i++)
            band[move->dx > 0 ? end - 1 - i : i - first] =
                (struct copy){boxes[i], boxes[i].x1 - move->dx, boxes[i].y1 - move->dy};
    }
    return count;
}

int delta_order_copies(struct delta *self, struct copy copies[static DELTA_MAX_COPIES])
{
    int total = 0;
    region_t written = region_empty();
    for (struct move *move = self->moves; move < self->moves + self->move_count; move++) {
        region_t spoiled = image_under(move, &written);
        region_add(&self->dirty, &spoiled);
        region_subtract(&move->to, &spoiled);
        region_destroy(&spoiled);

        int count;
        const box_t *boxes = region_boxes(&move->to, &count);
        if (count <= MAX_MOVE_BOXES) {
            total += list_copies(move, boxes, count, copies + total);
            region_add(&written, &move->to);
        } else {
            region_add(&self->dirty, &move->to);
            region_clear(&move->to);
        }
    }
    region_destroy(&written);
    return total;
}
