#include "screen/motion.h"

#include <stdlib.h>
#include <string.h>

#include "util/buffer.h"

enum {
    PROBE_WIDTH = 32,      /* about four letters; also what the rolling hash remembers */
    MIN_PROBE_EDGES = 3,   /* a run with fewer changes of colour is found all over the screen */
    MIN_SPOTS = 3,         /* anything smaller is cheaper to send than to search for */
    MAX_PROBED_SPOTS = 48, /* gives a pane with a tenth of the changes enough votes */
    MAX_PROBES = MAX_PROBED_SPOTS * TILE_HEIGHT,
    MAX_FINDS = 4,  /* a probe that is found more often is part of a pattern, and says nothing */
    SLOT_BITS = 12, /* five slots a probe; one whose slot is taken is left out */
    SPOTS_PER_NEEDED_VOTE = 16, /* the more probes, the more votes agree by chance */
};

/* Up to TILE_WIDTH pixels of a sampled row, from the first that changed to the last. */
struct spot {
    int16_t x1;
    int16_t x2;
    int16_t y;
};

struct probe {
    int x; /* of its last pixel */
    int y;
    int finds;
    struct offset offsets[MAX_FINDS];
};

struct vote {
    struct offset offset;
    const struct probe *probe; /* NULL once its offset has been given out */
};

struct motion {
    const struct kernels *kernels;
    struct buffer spots; /* of struct spot, row after row */

    /* Probes count from 1, so that an empty slot leads to a hash that nothing has. */
    uint16_t slots[1 << SLOT_BITS];
    uint64_t hashes[1 + MAX_PROBES];
    struct probe probes[1 + MAX_PROBES];
    int probe_count;

    struct vote votes[MAX_PROBES * MAX_FINDS]; /* sorted by offset */
    int vote_count;
    int needed_votes;
};

struct motion *motion_new(const struct kernels *kernels)
{
    struct motion *self = must_calloc(1, sizeof *self);
    self->kernels = kernels;
    return self;
}

void motion_free(struct motion *self)
{
    buffer_destroy(&self->spots);
    free(self);
}

/* Adds a pixel to a gear hash. It is shifted out after PROBE_WIDTH steps, with no subtraction. */
static inline uint64_t roll(uint64_t hash, uint32_t pixel)
{
    return (hash << (64 / PROBE_WIDTH)) + (pixel & PIXEL_RGB) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint16_t *slot_of(struct motion *self, uint64_t hash)
{
    return &self->slots[hash >> (64 - SLOT_BITS)];
}

static void glance_at_row(struct motion *self, const struct frame *before,
                          const struct frame *after, box_t box, int y, int step)
{
    struct mismatch found[FRAME_MAX_SIDE / TILE_WIDTH];
    const uint32_t *old_row = frame_at(before, box.x1, y);
    struct rows rows = {frame_at(after, box.x1, y), old_row, old_row,
                        (ptrdiff_t)step * after->width};
    self->kernels->compare(rows, box_width(box), found);

    for (int i = 0, x = box.x1; x < box.x2; i++, x += TILE_WIDTH) {
        if (!found[i].still)
            continue;
        struct spot spot = {(int16_t)(x + __builtin_ctzll(found[i].still)),
                            (int16_t)(x + TILE_WIDTH - __builtin_clzll(found[i].still)),
                            (int16_t)y};
        buffer_put(&self->spots, &spot, sizeof spot);
    }
}

static void glance(struct motion *self, const struct frame *before, const struct frame *after,
                   const region_t *damage)
{
    /* Uneven steps: even ones can fall between the lines of a terminal every time. */
    static const int steps[] = {16, 13, 15, 16, 11, 16, 14};
    int count;
    const box_t *boxes = region_boxes(damage, &count);
    size_t turn = 0;
    self->spots.length = 0;
    for (const box_t *box = boxes; box < boxes + count; box++) {
        for (int y = box->y1 + 3, step; y < box->y2; y += step) {
            step = steps[turn++ % ARRAY_LENGTH(steps)];
            glance_at_row(self, before, after, *box, y, step);
        }
    }
}

static void add_probe(struct motion *self, const struct frame *after, int x, int y)
{
    const uint32_t *pixels = frame_at(after, x, y);
    int edges = 0;
    uint64_t hash = roll(0, pixels[0]);
    for (int i = 1; i < PROBE_WIDTH; i++) {
        edges += ((pixels[i] ^ pixels[i - 1]) & PIXEL_RGB) != 0;
        hash = roll(hash, pixels[i]);
    }
    uint16_t *slot = slot_of(self, hash);
    if (edges < MIN_PROBE_EDGES || *slot)
        return;
    *slot = (uint16_t)++self->probe_count;
    self->hashes[*slot] = hash;
    self->probes[*slot] = (struct probe){.x = x + PROBE_WIDTH - 1, .y = y};
}

static void probe_around(struct motion *self, const struct frame *after, struct spot spot)
{
    int x = MIN(spot.x1, after->width - PROBE_WIDTH);
    int top = MAX(spot.y - TILE_HEIGHT / 2, 0);
    int bottom = MIN(top + TILE_HEIGHT, after->height);
    /* Each row is a miss in the cache, and they need not wait for one another. */
    for (int y = top; y < bottom; y++)
        for (int i = 0; i <= PROBE_WIDTH; i += PROBE_WIDTH / 2)
            __builtin_prefetch(frame_at(after, x + i, y));
    for (int y = top; y < bottom; y++)
        add_probe(self, after, x, y);
}

static void search_run(struct motion *self, const struct frame *before, int x1, int x2, int y)
{
    const uint32_t *row = frame_at(before, 0, y);
    uint64_t hash = 0;
    for (int x = MAX(x1, 0); x < MIN(x2, before->width); x++) {
        hash = roll(hash, row[x]);
        uint16_t slot = *slot_of(self, hash);
        if (self->hashes[slot] != hash || !slot)
            continue;
        struct probe *probe = &self->probes[slot];
        if (probe->finds < MAX_FINDS)
            probe->offsets[probe->finds] = (struct offset){probe->x - x, probe->y - y};
        probe->finds++;
    }
}

/*
 * Looks for the probes in the old frame. What moved away has left a change behind, so only the
 * spots and their edges are searched.
 */
static void search_spots(struct motion *self, const struct frame *before, const struct spot *spots,
                         int count)
{
    for (int first = 0, last; first < count; first = last + 1) {
        last = first;
        while (last + 1 < count && spots[last + 1].y == spots[first].y &&
               spots[last + 1].x1 - spots[last].x2 < 2 * PROBE_WIDTH)
            last++;
        search_run(self, before, spots[first].x1 - PROBE_WIDTH, spots[last].x2 + PROBE_WIDTH,
                   spots[first].y);
    }
}

/*
 * Orders votes by offset, shortest first. That settles a tie between offsets that a
 * repeating picture makes equal.
 */
static int compare_votes(const void *left, const void *right)
{
    struct offset a = ((const struct vote *)left)->offset;
    struct offset b = ((const struct vote *)right)->offset;
    int longer = abs(a.dx) + abs(a.dy) - abs(b.dx) - abs(b.dy);
    if (longer)
        return longer;
    return a.dy != b.dy ? a.dy - b.dy : a.dx - b.dx;
}

static void gather_votes(struct motion *self)
{
    for (const struct probe *probe = self->probes + 1; probe <= self->probes + self->probe_count;
         probe++) {
        for (int i = 0; probe->finds <= MAX_FINDS && i < probe->finds; i++)
            if (probe->offsets[i].dx || probe->offsets[i].dy)
                self->votes[self->vote_count++] = (struct vote){probe->offsets[i], probe};
    }
    qsort(self->votes, (size_t)self->vote_count, sizeof *self->votes, compare_votes);
}

void motion_search(struct motion *self, const struct frame *before, const struct frame *after,
                   const region_t *damage)
{
    self->probe_count = 0;
    self->vote_count = 0;
    glance(self, before, after, damage);
    const struct spot *spots = (const struct spot *)self->spots.data;
    int count = (int)(self->spots.length / sizeof *spots);
    if (count < MIN_SPOTS || after->width < PROBE_WIDTH)
        return;

    /* Probe one spot from each equal share, at a varying place in it, so as to form no column. */
    int probed = MIN(count, MAX_PROBED_SPOTS);
    memset(self->slots, 0, sizeof self->slots);
    for (int i = 0; i < probed; i++)
        probe_around(self, after, spots[i * count / probed + i * 7 % (count / probed)]);

    self->needed_votes = MAX(2, probed / SPOTS_PER_NEEDED_VOTE);
    if (self->probe_count < self->needed_votes)
        return;
    search_spots(self, before, spots, count);
    gather_votes(self);
}

bool motion_next_guess(struct motion *self, const region_t *explained, struct offset *guess)
{
    struct vote *end = self->votes + self->vote_count;
    struct vote *best = NULL;
    struct vote *best_end = NULL;
    int best_count = self->needed_votes - 1;

    for (struct vote *first = self->votes, *vote; first < end; first = vote) {
        int count = 0;
        for (vote = first; vote < end && compare_votes(first, vote) == 0; vote++)
            count += vote->probe && !region_has_point(explained, vote->probe->x, vote->probe->y);
        if (count > best_count) {
            best = first;
            best_end = vote;
            best_count = count;
        }
    }
    if (!best)
        return false;

    *guess = best->offset;
    for (struct vote *vote = best; vote < best_end; vote++)
        vote->probe = NULL;
    return true;
}
