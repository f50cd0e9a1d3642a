#include "encode/text/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "encode/text/animation.h"
#include "encode/text/columns.h"
#include "encode/text/contexts.h"
#include "encode/text/drawing.h"
#include "rfb/messages.h"
#include "screen/content.h"
#include "util/clock.h"

/*
 * What is new takes time to code, and more to decode. It is counted in pixels that are spelt out,
 * of which an average page has 13,000. Beyond this allowance Tight paints, which is much quicker.
 */
enum {
    MAX_ALLOWANCE = 128 * 1024,
    ALLOWANCE_PER_SECOND = 96 * 1024,
    CELL_COST = 192,
    GUESSED_PIXELS_PER_COST = 8,
};

enum {
    FLAG_FORGET = 1,
    FLAG_FLEETING = 2,
    INDEX_BITS = 15,
    INDEX_WAYS = 4,
    FEW_PHOTOS = 16, /* in at most one cell of this many, they are not worth a JPEG first */
};

struct text {
    unsigned references;
    const struct kernels *kernels;
    bool has_written;
    int64_t allowance;
    uint64_t allowed_us;
    struct animation animation;

    uint16_t column_index[1 << INDEX_BITS][INDEX_WAYS]; /* slots by hash, the latest first */
    uint32_t cell_hashes[CELL_SLOTS];

    struct columns columns;
    struct cells cells;
    uint64_t masks[FRAME_MAX_SIDE]; /* of the line that is being written */
};

/* It is mapped, so that it takes memory only as it learns, and gives all of that back. */
struct text *text_new(const struct kernels *kernels, uint64_t now_us)
{
    struct text *self =
        mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    self = must_have(self == MAP_FAILED ? NULL : self);
    self->references = 1;
    self->kernels = kernels;
    self->allowance = MAX_ALLOWANCE;
    self->allowed_us = now_us;
    ink_init(&self->columns.ink);
    return self;
}

struct text *text_ref(struct text *self)
{
    self->references++;
    return self;
}

void text_unref(struct text *self)
{
    if (self && --self->references == 0)
        munmap(self, sizeof *self);
}

static uint32_t hash_pixels(const uint32_t *pixels, int count)
{
    uint32_t hash = 1;
    for (int i = 0; i < count; i++)
        hash = hash_add(hash, pixels[i]);
    return hash;
}

/* Reads a cell. Beyond the frame's edge, the last pixels go on. */
static void read_cell(const struct frame *frame, box_t cell, uint32_t *pixels)
{
    for (int i = 0; i < CELL_PIXELS; i++) {
        int x = MIN(cell.x1 + i % CELL_SIDE, frame->width - 1);
        int y = MIN(cell.y1 + i / CELL_SIDE, frame->height - 1);
        pixels[i] = *frame_at(frame, x, y) & PIXEL_RGB;
    }
}

static enum cell_kind write_photo(struct text *self, struct range_coder *coder,
                                  const struct frame *frame, box_t cell, bool may_teach)
{
    struct cells *cells = &self->cells;
    uint32_t pixels[CELL_PIXELS] = {0};
    read_cell(frame, cell, pixels);
    uint32_t hash = hash_pixels(pixels, CELL_PIXELS);
    for (unsigned slot = 0; slot < CELL_SLOTS; slot++) {
        if (self->cell_hashes[slot] == hash &&
            memcmp(cells->slots[slot], pixels, sizeof pixels) == 0) {
            cells_code_kind(cells, coder, CELL_KNOWN);
            cells_code_slot(cells, coder, slot);
            return CELL_KNOWN;
        }
    }
    if (!may_teach || self->allowance < MAX_ALLOWANCE / 2) /* text has first call on the rest */
        return cells_code_kind(cells, coder, CELL_SKIPPED);
    cells_code_kind(cells, coder, CELL_NEW);
    self->cell_hashes[cells_code_pixels(cells, coder, pixels)] = hash;
    self->allowance -= CELL_COST;
    return CELL_NEW;
}

static void write_cells(struct text *self, struct range_coder *coder,
                        const struct text_order *order, struct drawing *drawing, region_t *left)
{
    box_t grid = drawing->grid;
    box_t whole = {grid.x1 * CELL_SIDE, grid.y1 * CELL_SIDE, grid.x2 * CELL_SIDE,
                   grid.y2 * CELL_SIDE};
    region_t photos = region_empty();
    /* Whole rows are judged, so that a cell is a photograph whichever box it comes in. */
    box_t rows = {0, whole.y1, order->frame->width, MIN(whole.y2, order->frame->height)};
    content_find_photos(self->kernels, order->frame, rows, &photos);
    region_clip(&photos, whole);
    bool are_few = FEW_PHOTOS * region_area(&photos) <= box_area(whole);

    for (int y = whole.y1; y < whole.y2; y += CELL_SIDE) {
        for (int x = whole.x1; x < whole.x2; x += CELL_SIDE) {
            box_t cell = box_at(x, y, CELL_SIDE, CELL_SIDE);
            box_t part = box_intersection(cell, drawing->box);
            bool is_photo = region_has_point(&photos, x, y);
            enum cell_kind kind =
                is_photo || box_contains(order->video_box, part) ? CELL_SKIPPED : CELL_DRAWING;
            if (is_photo && region_touches(order->wanted, part))
                kind = write_photo(self, coder, order->frame, cell, are_few || order->is_exact);
            else
                cells_code_kind(&self->cells, coder, kind);
            if (kind == CELL_SKIPPED)
                region_add_box(left, part);
            *drawing_cell(drawing, x, y) = (uint8_t)kind;
        }
    }
    region_destroy(&photos);
}

static void write_token(struct text *self, struct range_coder *coder, token_t token)
{
    columns_code(&self->columns, coder, token, NULL);
}

static void write_column(struct text *self, struct range_coder *coder, struct new_column *column)
{
    struct columns *columns = &self->columns;
    uint32_t hash = hash_pixels(column->pixels, column->height);
    uint16_t *slots = self->column_index[hash >> (32 - INDEX_BITS)];
    for (int i = 0; i < INDEX_WAYS; i++) {
        struct column_slot known = columns->slots[slots[i]];
        if (known.height == column->height && memcmp(columns->store + known.start, column->pixels,
                                                     known.height * sizeof(uint32_t)) == 0) {
            write_token(self, coder, column_token(slots[i], column->rise));
            return;
        }
    }
    size_t spelt = columns->ink.spelt;
    size_t dropped = 0; /* the first that is fleeting, or else the oldest */
    while (dropped < INDEX_WAYS - 1 && slots[dropped] < LASTING_SLOTS)
        dropped++;
    memmove(slots + 1, slots, dropped * sizeof *slots);
    slots[0] = (uint16_t)token_slot(columns_code(columns, coder, token_of(TOKEN_NEW, 0), column));
    self->allowance -=
        (int64_t)(columns->ink.spelt - spelt) + column->height / GUESSED_PIXELS_PER_COST;
}

/* The row, counted from the line's top, just below which most of its columns end. */
static int find_baseline(const uint64_t *masks, int width)
{
    int ends[COLUMN_MAX_HEIGHT + 1] = {0};
    int best = 0;
    for (int i = 0; i < width; i++) {
        int end = masks[i] ? 64 - __builtin_clzll(masks[i]) : 0;
        ends[end] += end > 0;
        best = ends[end] > ends[best] ? end : best;
    }
    return best;
}

static bool repeats(const struct drawing *drawing, int x, int top, const struct new_column *column)
{
    for (int row = 0; row < column->height; row++)
        if (drawing_pixel(drawing, x, top + row) != column->pixels[row])
            return false;
    return true;
}

/* Returns false if the allowance ran out on the way. */
static bool write_line(struct text *self, struct range_coder *coder, const struct drawing *drawing,
                       box_t line)
{
    const uint64_t *masks = self->masks;
    int width = box_width(line);
    drawing_read_changes(drawing, line, self->masks);
    int baseline = line.y1 + find_baseline(masks, width);
    write_token(self, coder, line_token(line.x1, baseline));

    for (int i = 0, end = 1; i < width && self->allowance > 0; i = end++) {
        if (!masks[i]) {
            while (!masks[end]) /* a line is trimmed, so it ends in a column */
                end++;
            write_token(self, coder, token_of(TOKEN_GAP, (uint32_t)(end - i)));
            continue;
        }
        int top = line.y1 + __builtin_ctzll(masks[i]);
        struct new_column column;
        column.rise = top - baseline;
        column.height = line.y1 + 64 - __builtin_clzll(masks[i]) - top;
        for (int row = 0; row < column.height; row++)
            column.pixels[row] = drawing_pixel(drawing, line.x1 + i, top + row);
        write_column(self, coder, &column);
        while (end < width && masks[end] == masks[i] &&
               repeats(drawing, line.x1 + end, top, &column))
            end++;
        if (end > i + 1)
            write_token(self, coder, token_of(TOKEN_REPEAT, (uint32_t)(end - i - 1)));
    }
    return self->allowance > 0;
}

static bool write_drawing(struct text *self, struct range_coder *coder, struct drawing *drawing)
{
    struct boxes lines = {0};
    drawing_find_lines(drawing, COLUMN_MAX_HEIGHT, &lines);
    bool is_whole = true;
    for (int i = 0; i < lines.count && is_whole; i++)
        is_whole = write_line(self, coder, drawing, lines.items[i]);
    write_token(self, coder, token_of(is_whole ? TOKEN_END : TOKEN_ABANDON, 0));
    boxes_destroy(&lines);
    return is_whole;
}

static void renew_allowance(struct text *self, uint64_t now_us)
{
    uint64_t earned = (now_us - self->allowed_us) * ALLOWANCE_PER_SECOND / SECOND_US;
    self->allowance = MIN(self->allowance + (int64_t)earned, MAX_ALLOWANCE);
    self->allowed_us = now_us;
}

void text_encode(struct text *self, const struct text_order *order, box_t box, struct rects *out,
                 region_t *left)
{
    renew_allowance(self, order->now_us);
    if (self->allowance < MAX_ALLOWANCE / 8) { /* it would most likely be abandoned */
        region_add_box(left, box);
        return;
    }
    struct drawing drawing;
    drawing_init(&drawing, order->frame, box);
    struct buffer data = {0};
    bool is_fleeting = animation_add(&self->animation, box, order->now_us);
    unsigned flags = (self->has_written ? 0 : FLAG_FORGET) | (is_fleeting ? FLAG_FLEETING : 0);
    buffer_put_u32(&data, flags << 24 | drawing.background);
    self->has_written = true;

    struct range_coder coder = range_coder_writing(&data);
    write_cells(self, &coder, order, &drawing, left);
    columns_begin(&self->columns, box, drawing.background, is_fleeting);
    if (!write_drawing(self, &coder, &drawing))
        region_add_box(left, box);
    range_coder_finish(&coder);

    rfb_write_rect_head(&out->bytes, box, RFB_ENCODING_TEXT);
    buffer_put_u32(&out->bytes, (uint32_t)data.length);
    buffer_put(&out->bytes, data.data, data.length);
    out->count++;
    buffer_destroy(&data);
    drawing_destroy(&drawing);
}
