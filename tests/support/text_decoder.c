#include "text_decoder.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "encode/text/cells.h"
#include "encode/text/columns.h"

#define PAINTED UINT32_C(0x1000000)
#define SKIPPED UINT32_C(0x2000000)

struct learnt {
    struct columns columns;
    struct cells cells;
};

/* One layer of a rectangle. A pixel is 0 until it is PAINTED or SKIPPED. */
struct layer {
    box_t box;
    uint32_t *pixels;
};

static void fill(struct layer *self, box_t box, uint32_t pixel)
{
    box = box_intersection(box, self->box);
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            self->pixels[(y - self->box.y1) * box_width(self->box) + x - self->box.x1] = pixel;
}

static void read_cells(struct cells *cells, struct range_coder *coder, struct layer *layer)
{
    static const uint32_t unknown[CELL_PIXELS];
    box_t box = layer->box;
    for (int y = box.y1 - box.y1 % CELL_SIDE; y < box.y2; y += CELL_SIDE) {
        for (int x = box.x1 - box.x1 % CELL_SIDE; x < box.x2; x += CELL_SIDE) {
            enum cell_kind kind = cells_code_kind(cells, coder, CELL_DRAWING);
            if (kind == CELL_SKIPPED)
                fill(layer, box_at(x, y, CELL_SIDE, CELL_SIDE), SKIPPED);
            if (kind != CELL_KNOWN && kind != CELL_NEW)
                continue;
            unsigned slot = kind == CELL_KNOWN ? cells_code_slot(cells, coder, 0)
                                               : cells_code_pixels(cells, coder, unknown);
            for (int i = 0; i < CELL_PIXELS; i++)
                fill(layer, box_at(x + i % CELL_SIDE, y + i / CELL_SIDE, 1, 1),
                     PAINTED | cells->slots[slot][i]);
        }
    }
}

/* Returns false for a drawing that is abandoned. */
static bool read_drawing(struct columns *columns, struct range_coder *coder, struct layer *layer)
{
    for (;;) {
        int x = columns->x;
        enum token_kind kind = token_kind(columns_code(columns, coder, 0, &(struct new_column){0}));
        decoder_require(coder->in_used <= coder->in_length, "text that is cut short");
        if (kind == TOKEN_END || kind == TOKEN_ABANDON)
            return kind == TOKEN_END;
        struct stroke last = columns->last;
        for (int row = 0; row < last.slot.height; row++) {
            box_t box = box_at(x, columns->baseline + last.rise + row, columns->x - x, 1);
            decoder_require(box_contains(layer->box, box), "a column outside its rectangle");
            fill(layer, box, PAINTED | columns->store[last.slot.start + row]);
        }
    }
}

static void show(struct decoder *decoder, const struct layer *cells, struct layer *drawing,
                 uint32_t background)
{
    box_t box = drawing->box;
    for (int y = box.y1, at = 0; y < box.y2; y++) {
        for (int x = box.x1; x < box.x2; x++, at++) {
            if (!drawing->pixels[at])
                drawing->pixels[at] =
                    y > box.y1 ? drawing->pixels[at - box_width(box)] : background;
            uint32_t pixel = cells->pixels[at] ? cells->pixels[at] : drawing->pixels[at];
            if (pixel != SKIPPED)
                decoder->pixels[y * decoder->width + x] = pixel & PIXEL_RGB;
        }
    }
}

/* Mapping is far quicker than calloc under AddressSanitizer. */
static void forget(struct decoder *decoder)
{
    text_decoder_detach(decoder);
    struct learnt *learnt =
        mmap(NULL, sizeof *learnt, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    decoder->learnt_text = learnt = must_have(learnt == MAP_FAILED ? NULL : learnt);
    ink_init(&learnt->columns.ink);
    decoder->totals.text_starts++;
}

static void paint(struct decoder *decoder, box_t box, const uint8_t *bytes, size_t length)
{
    if (bytes[0] & 1)
        forget(decoder);
    struct learnt *learnt = decoder->learnt_text;
    decoder_require(learnt, "text that builds on nothing");
    uint32_t background = read_u32(bytes) & PIXEL_RGB;
    struct range_coder coder = range_coder_reading(bytes + 4, length - 4);
    struct layer cells = {box, must_calloc(box_area(box), sizeof(uint32_t))};
    struct layer drawing = {box, must_calloc(box_area(box), sizeof(uint32_t))};

    read_cells(&learnt->cells, &coder, &cells);
    columns_begin(&learnt->columns, box, background, bytes[0] & 2);
    if (read_drawing(&learnt->columns, &coder, &drawing))
        show(decoder, &cells, &drawing, background);
    else
        decoder->totals.abandoned_texts++;
    decoder_require(coder.in_used == coder.in_length, "text with bytes left over");
    decoder->totals.texts++;
    free(cells.pixels);
    free(drawing.pixels);
}

void text_decoder_attach(struct decoder *decoder)
{
    decoder->paint_text = paint;
}

void text_decoder_detach(struct decoder *decoder)
{
    if (decoder->learnt_text)
        munmap(decoder->learnt_text, sizeof(struct learnt));
    decoder->learnt_text = NULL;
}
