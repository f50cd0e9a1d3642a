#include "screen/motion.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBE_WIDTH = 32,      /* about four letters; also what the rolling hash remembers */
    MIN_PROBE_EDGES = 3,   /* a run with fewer changes of colour is found all over the screen */
    MIN_CHANGED_TILES = 4, /* anything smaller is cheaper to send than to search for */
    MAX_PROBED_TILES = 96, /* gives a pane with a tenth of the changes several votes */
    MAX_PROBES = MAX_PROBED_TILES * TILE_HEIGHT,
    MAX_FINDS = 4,  /* a probe that is found more often is part of a pattern, and says nothing */
    SLOT_BITS = 14, /* ten slots a probe, so that most look-ups end at an empty one */
    TILES_PER_NEEDED_VOTE = 24, /* the more probes, the more votes agree by chance */
};

struct probe {
    uint64_t hash;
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
    uint16_t slots[1 << SLOT_BITS]; /* by hash: a probe's index plus one, or 0 */
    struct probe probes[MAX_PROBES];
    int probe_count;
    struct vote votes[MAX_PROBES * MAX_FINDS]; /* sorted by offset */
    int vote_count;
    int needed_votes;
};

struct motion *motion_new(void)
{
    return must_calloc(1, sizeof(struct motion));
}

void motion_free(struct motion *self)
{
    free(self);
}

/* A gear hash: after PROBE_WIDTH steps a pixel has been shifted out, with no need to subtract it.
 */
static inline uint64_t roll(uint64_t hash, uint32_t pixel)
{
    return (hash << (64 / PROBE_WIDTH)) + (pixel & PIXEL_RGB) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint16_t *slot_of(struct motion *self, uint64_t hash)
{
    return &self->slots[hash >> (64 - SLOT_BITS)];
}

static void add_probe(struct motion *self, const struct frame *after, int x, int y)
{
    const uint32_t *pixels = frame_at(after, x, y);
    int edges = 0;
    for (int i = 1; i < PROBE_WIDTH; i++)
        edges += ((pixels[i] ^ pixels[i - 1]) & PIXEL_RGB) != 0;
    if (edges < MIN_PROBE_EDGES)
        return;

    uint64_t hash = 0;
    for (int i = 0; i < PROBE_WIDTH; i++)
        hash = roll(hash, pixels[i]);
    uint16_t *slot = slot_of(self, hash);
    if (*slot)
        return;
    self->probes[self->probe_count++] =
        (struct probe){.hash = hash, .x = x + PROBE_WIDTH - 1, .y = y};
    *slot = (uint16_t)self->probe_count;
}

static void probe_tile(struct motion *self, const struct frame *after, const struct tile *tile,
                       int column, int row)
{
    int x = MIN(column * TILE_WIDTH + __builtin_ctzll(tile->columns), after->width - PROBE_WIDTH);
    for (int i = 0; i < TILE_HEIGHT; i++)
        if (tile->rows >> i & 1)
            add_probe(self, after, x, row * TILE_HEIGHT + i);
}

static int count_changed(const struct tile_map *changes, box_t tiles)
{
    int count = 0;
    for (int row = tiles.y1; row < tiles.y2; row++)
        for (int column = tiles.x1; column < tiles.x2; column++)
            count += tile_at(changes, column, row)->rows != 0;
    return count;
}

/* Probes `wanted` of the `changed` tiles, spread evenly down each column in turn. */
static void place_probes(struct motion *self, const struct frame *after,
                         const struct tile_map *changes, box_t tiles, int changed, int wanted)
{
    memset(self->slots, 0, sizeof self->slots);
    int share = 0;
    for (int column = tiles.x1; column < tiles.x2; column++) {
        for (int row = tiles.y1; row < tiles.y2; row++) {
            const struct tile *tile = tile_at(changes, column, row);
            share += tile->rows ? wanted : 0;
            if (share >= changed) {
                share -= changed;
                probe_tile(self, after, tile, column, row);
            }
        }
    }
}

static void search_row(struct motion *self, const struct frame *before, int x1, int x2, int y)
{
    const uint32_t *row = frame_at(before, 0, y);
    uint64_t hash = 0;
    for (int x = x1; x < x2; x++) {
        hash = roll(hash, row[x]);
        uint16_t slot = *slot_of(self, hash);
        if (!slot || self->probes[slot - 1].hash != hash)
            continue;
        struct probe *probe = &self->probes[slot - 1];
        if (probe->finds < MAX_FINDS)
            probe->offsets[probe->finds] = (struct offset){probe->x - x, probe->y - y};
        probe->finds++;
    }
}

static void search_area(struct motion *self, const struct frame *before, box_t area)
{
    /* Uneven steps: even ones can fall between the lines of a terminal every time. */
    static const int steps[] = {16, 11, 15, 13, 16, 10, 14};
    int x2 = MIN(area.x2 + PROBE_WIDTH, before->width);
    size_t step = 0;
    for (int y = area.y1 + 3; y < area.y2; y += steps[step++ % ARRAY_LENGTH(steps)])
        search_row(self, before, area.x1, x2, y);
}

/* Shortest first, which settles a tie between offsets that a repeating picture makes equal. */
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
    for (const struct probe *probe = self->probes; probe < self->probes + self->probe_count;
         probe++) {
        for (int i = 0; probe->finds <= MAX_FINDS && i < probe->finds; i++)
            if (probe->offsets[i].dx || probe->offsets[i].dy)
                self->votes[self->vote_count++] = (struct vote){probe->offsets[i], probe};
    }
    qsort(self->votes, (size_t)self->vote_count, sizeof *self->votes, compare_votes);
}

void motion_search(struct motion *self, const struct frame *before, const struct frame *after,
                   const struct tile_map *changes, box_t area)
{
    self->probe_count = 0;
    self->vote_count = 0;

    box_t tiles = tiles_under(area);
    int changed = count_changed(changes, tiles);
    if (changed < MIN_CHANGED_TILES || after->width < PROBE_WIDTH)
        return;

    int probed = MIN(changed, MAX_PROBED_TILES);
    self->needed_votes = MAX(2, probed / TILES_PER_NEEDED_VOTE);
    place_probes(self, after, changes, tiles, changed, probed);
    if (self->probe_count < self->needed_votes)
        return;
    search_area(self, before, area);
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
