#include "encode/text/drawing.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD_BITS = 64,
    ONE_LINE = 16,      /* rows; anything taller may be two lines side by side */
    WIDE_GAP = 12,      /* pixels; wider than a space between words */
    NARROW_GAP = 4,     /* for what has to be cut somewhere */
    MIN_FORCED_CUT = 8, /* rows */
};

/* Finds a row's commonest colour, if most of the row has it. */
static uint32_t find_majority(const uint32_t *row, int width)
{
    uint32_t colour = 0;
    for (int x = 0, lead = 0; x < width; x++) {
        colour = lead == 0 ? row[x] & PIXEL_RGB : colour;
        lead += (row[x] & PIXEL_RGB) == colour ? 1 : -1;
    }
    return colour;
}

void drawing_init(struct drawing *self, const struct frame *frame, box_t box)
{
    *self = (struct drawing){
        .frame = frame,
        .box = box,
        .background = find_majority(frame_at(frame, box.x1, box.y1), box_width(box)),
        .grid = {box.x1 / CELL_SIDE, box.y1 / CELL_SIDE, howmany(box.x2, CELL_SIDE),
                 howmany(box.y2, CELL_SIDE)},
        .words = howmany(box_width(box), WORD_BITS),
    };
    self->cell_kinds = must_calloc(box_area(self->grid), 1);
}

void drawing_destroy(struct drawing *self)
{
    free(self->cell_kinds);
    free(self->changes);
    free(self->corners);
}

static void read_row(const struct drawing *self, int y, uint32_t *row)
{
    memcpy(row, frame_at(self->frame, self->box.x1, y), (size_t)box_width(self->box) * sizeof *row);
    for (int x = self->grid.x1 * CELL_SIDE; x < self->box.x2; x += CELL_SIDE)
        if (*drawing_cell(self, x, y) != CELL_DRAWING)
            for (int i = MAX(x, self->box.x1); i < MIN(x + CELL_SIDE, self->box.x2); i++)
                row[i - self->box.x1] = self->background;
}

static uint64_t find_differences(const uint32_t *a, const uint32_t *b, int count)
{
    uint64_t bits = 0;
    if (memcmp(a, b, (size_t)count * sizeof *a) != 0)
        for (int i = 0; i < count; i++)
            bits |= (uint64_t)(((a[i] ^ b[i]) & PIXEL_RGB) != 0) << i;
    return bits;
}

static void mark_changes(struct drawing *self)
{
    int width = box_width(self->box);
    size_t size = (size_t)self->words * (size_t)box_height(self->box);
    self->changes = must_calloc(size, sizeof *self->changes);
    self->corners = must_calloc(size, sizeof *self->corners);

    uint32_t *rows =
        must_calloc(2 * (size_t)width + 1, sizeof *rows); /* each has a left neighbour */
    uint32_t *row = rows + 1;
    uint32_t *above = row + width;
    for (int x = 0; x < width; x++)
        above[x] = self->background;
    for (int y = self->box.y1, word = 0; y < self->box.y2; y++) {
        read_row(self, y, row);
        for (int x = 0; x < width; x += WORD_BITS, word++) {
            int count = MIN(WORD_BITS, width - x);
            self->changes[word] = find_differences(row + x, above + x, count);
            if (self->changes[word])
                self->corners[word] =
                    self->changes[word] & find_differences(row + x, row + x - 1, count);
        }
        uint32_t *spare = above;
        above = row;
        row = spare;
    }
    free(rows);
}

/* From here on, a part is a box that is counted from the drawing's corner. */

/* One word of a row of a bitmap, without the bits that lie outside x1 to x2. */
static uint64_t read_word(const struct drawing *self, const uint64_t *bitmap, int y, int word,
                          int x1, int x2)
{
    uint64_t bits = bitmap[y * self->words + word];
    if (word == x1 / WORD_BITS)
        bits &= UINT64_MAX << x1 % WORD_BITS;
    if (word == x2 / WORD_BITS)
        bits &= ~(UINT64_MAX << x2 % WORD_BITS);
    return bits;
}

static int count_bits(const struct drawing *self, const uint64_t *bitmap, int y, int x1, int x2)
{
    int count = 0;
    for (int word = x1 / WORD_BITS; word * WORD_BITS < x2; word++) {
        uint64_t bits = read_word(self, bitmap, y, word, x1, x2);
        count += bits ? __builtin_popcountll(bits) : 0;
    }
    return count;
}

/* A rule that runs right across the part has none. */
static int count_corners(const struct drawing *self, box_t part, int y)
{
    return count_bits(self, self->corners, y, part.x1 + 1, part.x2);
}

static box_t trim(const struct drawing *self, box_t part)
{
    box_t trimmed = {0};
    for (int y = part.y1; y < part.y2; y++) {
        for (int word = part.x1 / WORD_BITS, x = word * WORD_BITS; x < part.x2;
             word++, x += WORD_BITS) {
            uint64_t bits = read_word(self, self->changes, y, word, part.x1, part.x2);
            if (bits)
                trimmed =
                    box_around(trimmed, (box_t){x + __builtin_ctzll(bits), y,
                                                x + WORD_BITS - __builtin_clzll(bits), y + 1});
        }
    }
    return trimmed;
}

/* Cuts below each row without a corner, such as the one in which glyphs return to the background.
 */
static void cut_between_lines(const struct drawing *self, box_t part, struct boxes *pieces)
{
    box_t rest = part;
    for (int y = part.y1; y < part.y2 - 1; y++) {
        if (count_corners(self, part, y) > 0)
            continue;
        if (y > rest.y1)
            boxes_append(pieces, (box_t){rest.x1, rest.y1, rest.x2, y + 1});
        else if (count_bits(self, self->changes, y, part.x1, part.x2) > 0)
            continue; /* a rule, which stays with the row that ends it */
        rest.y1 = y + 1;
    }
    if (rest.y1 > part.y1)
        boxes_append(pieces, rest);
}

static void cut_at_gaps(const struct drawing *self, box_t part, int min_gap, struct boxes *pieces)
{
    box_t rest = part;
    int last_x = part.x1;
    for (int word = part.x1 / WORD_BITS; word * WORD_BITS < part.x2; word++) {
        uint64_t bits = 0;
        for (int y = part.y1; y < part.y2; y++)
            bits |= read_word(self, self->corners, y, word, part.x1, part.x2);
        for (; bits; bits &= bits - 1) {
            int x = word * WORD_BITS + __builtin_ctzll(bits);
            if (x - last_x > min_gap) {
                boxes_append(pieces, (box_t){rest.x1, rest.y1, x, rest.y2});
                rest.x1 = x;
            }
            last_x = x;
        }
    }
    if (rest.x1 > part.x1)
        boxes_append(pieces, rest);
}

static void cut_anyway(const struct drawing *self, box_t part, int max_height, struct boxes *pieces)
{
    int best_y = 0;
    int fewest = INT32_MAX;
    for (int y = part.y1 + MIN_FORCED_CUT; y < part.y1 + max_height; y++) {
        int count = count_corners(self, part, y);
        best_y = count <= fewest ? y : best_y;
        fewest = MIN(fewest, count);
    }
    boxes_append(pieces, (box_t){part.x1, part.y1, part.x2, best_y + 1});
    boxes_append(pieces, (box_t){part.x1, best_y + 1, part.x2, part.y2});
}

/* Cuts a part in the first way that works. Leaves `pieces` empty if it is one line. */
static void cut(const struct drawing *self, box_t part, int max_height, struct boxes *pieces)
{
    bool is_too_tall = box_height(part) > max_height;
    if (box_height(part) <= ONE_LINE)
        return;
    cut_between_lines(self, part, pieces);
    if (pieces->count == 0)
        cut_at_gaps(self, part, is_too_tall ? NARROW_GAP : WIDE_GAP, pieces);
    if (pieces->count == 0 && is_too_tall)
        cut_anyway(self, part, max_height, pieces);
}

void drawing_find_lines(struct drawing *self, int max_height, struct boxes *lines)
{
    mark_changes(self);
    struct boxes stack = {0};
    struct boxes pieces = {0};
    boxes_append(&stack, box_shifted(self->box, -self->box.x1, -self->box.y1));
    while (stack.count > 0) {
        box_t part = trim(self, stack.items[--stack.count]);
        cut(self, part, max_height, &pieces);
        if (pieces.count == 0 && !box_is_empty(part))
            boxes_append(lines, box_shifted(part, self->box.x1, self->box.y1));
        while (pieces.count > 0)
            boxes_append(&stack, pieces.items[--pieces.count]);
    }
    boxes_destroy(&stack);
    boxes_destroy(&pieces);
}

void drawing_read_changes(const struct drawing *self, box_t line, uint64_t *masks)
{
    box_t part = box_shifted(line, -self->box.x1, -self->box.y1);
    memset(masks, 0, (size_t)box_width(part) * sizeof *masks);
    for (int y = part.y1; y < part.y2; y++)
        for (int word = part.x1 / WORD_BITS; word * WORD_BITS < part.x2; word++)
            for (uint64_t bits = read_word(self, self->changes, y, word, part.x1, part.x2); bits;
                 bits &= bits - 1)
                masks[word * WORD_BITS + __builtin_ctzll(bits) - part.x1] |= UINT64_C(1)
                                                                             << (y - part.y1);
}
