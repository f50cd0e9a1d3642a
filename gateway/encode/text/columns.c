#include "encode/text/columns.h"

#include <string.h>

#include "encode/text/ring.h"

void columns_begin(struct columns *self, box_t box, uint32_t background, bool is_fleeting)
{
    self->is_fleeting = is_fleeting;
    for (int x = box.x1; x < box.x2; x++)
        self->lowest_colours[x] = background;
    self->x = box.x1;
    self->baseline = box.y1;
    self->last = (struct stroke){0};
}

/* The colour at a height on the line, in the stroke or above or below it. */
static uint32_t colour_at(const struct columns *self, struct stroke stroke, int rise)
{
    int row = MIN(rise - stroke.rise, stroke.slot.height - 1);
    return row < 0 ? stroke.background : self->store[stroke.slot.start + row];
}

static struct stroke stroke_at_pen(const struct columns *self, token_t token)
{
    struct stroke stroke = {.background = self->lowest_colours[self->x]};
    if (token_kind(token) == TOKEN_COLUMN) {
        stroke.slot = self->slots[token_slot(token)];
        stroke.rise = token_rise(token);
    }
    return stroke;
}

static void code_extent(struct columns *self, struct range_coder *coder, struct new_column *column)
{
    struct stroke last = self->last;
    int last_bottom = last.rise + last.slot.height;
    int bottom = column->rise + column->height;
    int kind = last.slot.height == 0 ? 0 : 1 + (last.slot.height > 6);
    column->rise = last.rise + code_signed(coder, &self->top_odds[kind], column->rise - last.rise);
    kind = last.slot.height == 0 ? 0 : 1 + (column->rise == last.rise) + 2 * (last_bottom == 0);
    bottom = last_bottom + code_signed(coder, &self->bottom_odds[kind], bottom - last_bottom);
    column->height = bottom - column->rise;
}

static void code_pixels(struct columns *self, struct range_coder *coder, struct new_column *column)
{
    struct stroke expected = stroke_at_pen(self, tokens_expect(&self->tokens));
    struct stroke left = self->last.slot.height ? self->last : stroke_at_pen(self, 0);
    struct ink_place place = {.background = expected.background,
                              .above = expected.background,
                              .two_above = expected.background,
                              .left = colour_at(self, left, column->rise - 1),
                              .left_below = colour_at(self, left, column->rise)};
    for (int row = 0; row < column->height; row++) {
        place.left_above = place.left;
        place.left = place.left_below;
        place.left_below = colour_at(self, left, column->rise + row + 1);
        place.expected = colour_at(self, expected, column->rise + row);
        place.is_first = row == 0;
        place.is_last = row == column->height - 1;
        uint32_t colour = ink_code(&self->ink, coder, &place, column->pixels[row]);
        place.was_expected = colour == place.expected;
        place.two_above = place.above;
        place.above = column->pixels[row] = colour;
    }
}

static token_t remember(struct columns *self, const struct new_column *column)
{
    uint32_t height = (uint32_t)column->height;
    uint32_t start = self->is_fleeting
                         ? LASTING_PIXELS + ring_take(&self->next_pixel[1], FLEETING_PIXELS, height)
                         : ring_take(&self->next_pixel[0], LASTING_PIXELS, height);
    uint32_t slot = self->is_fleeting
                        ? LASTING_SLOTS + ring_take(&self->next_slot[1], FLEETING_SLOTS, 1)
                        : ring_take_unspared(&self->next_slot[0], LASTING_SLOTS, self->is_spared);
    memcpy(self->store + start, column->pixels, height * sizeof *column->pixels);
    self->slots[slot] = (struct column_slot){start & 0xffffff, height & 0xff};
    return column_token(slot, column->rise);
}

/* Moves an ageing column to the front of its ring, so that what is in use does not make way. */
static void renew(struct columns *self, unsigned slot)
{
    struct column_slot *column = &self->slots[slot];
    uint32_t age = (self->next_pixel[0] + LASTING_PIXELS - column->start - 1) % LASTING_PIXELS;
    if (slot >= LASTING_SLOTS || age < LASTING_PIXELS / 4)
        return;
    uint32_t start = ring_take(&self->next_pixel[0], LASTING_PIXELS, column->height);
    memmove(self->store + start, self->store + column->start, column->height * sizeof *self->store);
    column->start = start & 0xffffff;
    self->is_spared[slot] = true;
}

static void paint_last(struct columns *self, int count)
{
    uint32_t colour = self->store[self->last.slot.start + self->last.slot.height - 1];
    while (count-- > 0)
        self->lowest_colours[self->x++] = colour;
}

static void move_pen(struct columns *self, token_t token)
{
    switch (token_kind(token)) {
    case TOKEN_COLUMN:
        renew(self, token_slot(token));
        self->last = stroke_at_pen(self, token);
        paint_last(self, 1);
        break;
    case TOKEN_REPEAT:
        paint_last(self, token_value(token));
        break;
    case TOKEN_GAP:
        self->x += token_value(token);
        self->last = (struct stroke){0};
        break;
    case TOKEN_LINE:
        self->x = token_x(token);
        self->baseline = token_baseline(token);
        self->last = (struct stroke){0};
        break;
    default:
        break;
    }
}

token_t columns_code(struct columns *self, struct range_coder *coder, token_t token,
                     struct new_column *column)
{
    token = tokens_code(&self->tokens, coder, token);
    if (token_kind(token) == TOKEN_NEW) {
        code_extent(self, coder, column);
        code_pixels(self, coder, column);
        token = remember(self, column);
        tokens_learn_new(&self->tokens, token);
    } else {
        tokens_learn(&self->tokens, token);
    }
    move_pen(self, token);
    return token;
}
