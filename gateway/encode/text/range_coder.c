#include "encode/text/range_coder.h"

enum {
    STATE_BYTES = 4,
    LEARNT_BITS = 3, /* of a number, after its leading 1; the others are as good as random */
};

struct range_coder range_coder_writing(struct buffer *out)
{
    return (struct range_coder){.range = UINT32_MAX, .out = out};
}

struct range_coder range_coder_reading(const uint8_t *bytes, size_t length)
{
    struct range_coder self = {.in = bytes, .in_length = length};
    for (int i = 0; i < STATE_BYTES; i++)
        range_coder_shift(&self);
    self.range = UINT32_MAX;
    return self;
}

void range_coder_finish(struct range_coder *self)
{
    buffer_put_u32(self->out, self->low);
}

/* The whole value stays below 1, so the carry ends within this coder's own bytes. */
void range_coder_carry(struct range_coder *self)
{
    for (uint8_t *byte = self->out->data + self->out->length; ++*--byte == 0;)
        continue;
}

void range_coder_shift(struct range_coder *self)
{
    if (self->out)
        buffer_put_u8(self->out, self->low >> 24);
    self->low <<= 8;
    self->range <<= 8;
    if (!self->out && self->in_used++ < self->in_length)
        self->low |= self->in[self->in_used - 1];
}

unsigned code_tree(struct range_coder *self, odds_t *tree, int bits, unsigned value)
{
    unsigned node = 1;
    for (int i = bits - 1; i >= 0; i--)
        node = 2 * node + code_bit(self, &tree[node], value >> i & 1);
    return node - (1U << bits);
}

unsigned code_number(struct range_coder *self, struct number_odds *odds, unsigned value)
{
    int size = 0;
    while (size < 16 && code_bit(self, &odds->size[size], value >> size != 0))
        size++;
    unsigned found = size > 0;
    for (int i = size - 2; i >= 0; i--) {
        odds_t even = 0;
        odds_t *chosen = found < 1U << LEARNT_BITS ? &odds->top_bits[size][found] : &even;
        found = 2 * found + code_bit(self, chosen, value >> i & 1);
    }
    return found;
}

int code_signed(struct range_coder *self, struct number_odds *odds, int value)
{
    int folded = (int)code_number(self, odds, (unsigned)(value < 0 ? -2 * value - 1 : 2 * value));
    return folded & 1 ? -(folded + 1) / 2 : folded / 2;
}
