/*
 * encode/text/range_coder.h: bits in as few bytes as their learnt odds allow.
 *
 * One coder both writes and reads, so that each model is spelt out once. Every function returns the
 * value that was coded: the one given when writing, and the one found when reading. The gateway
 * only writes, and the tests read. docs/protocol.md specifies the bytes.
 */
#pragma once

#include "util/buffer.h"

/*
 * What has been learnt about one kind of bit. The upper 13 bits hold the chance of a 1, less a
 * half, in 8192ths. The lower three count its first uses, during which it learns faster.
 */
typedef int16_t odds_t;

/* The odds for numbers below 2^16 that are mostly small. */
struct number_odds {
    odds_t size[17];
    odds_t top_bits[17][8];
};

struct range_coder {
    uint32_t low; /* when reading, the value less the range's start */
    uint32_t range;
    struct buffer *out; /* NULL when reading */
    const uint8_t *in;
    size_t in_length;
    size_t in_used; /* more than in_length if the input was too short */
};

struct range_coder range_coder_writing(struct buffer *out);
struct range_coder range_coder_reading(const uint8_t *bytes, size_t length);

/* Writes what the coder still holds. */
void range_coder_finish(struct range_coder *self);

/* These two are for code_by_chance alone. */
void range_coder_carry(struct range_coder *self);
void range_coder_shift(struct range_coder *self);

enum {
    ODDS_HALF = 4096,
    ODDS_MARGIN = 4, /* no bit is ever certain */
    RANGE_MIN = 1 << 24,
};

/* The chance of a 1, in 8192ths. */
static inline int odds_chance(odds_t odds)
{
    return (odds >> 3) + ODDS_HALF;
}

static inline int odds_uses(odds_t odds)
{
    return odds & 7;
}

static inline void odds_learn(odds_t *odds, bool bit)
{
    static const uint8_t rates[] = {112, 76, 54, 40, 30, 22, 14, 7}; /* in 256ths */
    int uses = odds_uses(*odds);
    int lean = *odds >> 3;
    lean +=
        (((bit ? ODDS_HALF - ODDS_MARGIN : ODDS_MARGIN - ODDS_HALF) - lean) * rates[uses] + 128) >>
        8;
    *odds = (odds_t)(8 * lean + uses + (uses < 7));
}

/* Codes a bit whose chance of being 1 is given in 65536ths, and is neither none nor all of them. */
static inline bool code_by_chance(struct range_coder *self, int chance, bool bit)
{
    uint32_t bound = (self->range >> 16) * (uint32_t)chance;
    if (!self->out) {
        bit = self->low < bound;
        self->low -= bit ? 0 : bound;
    } else if (__builtin_add_overflow(self->low, bit ? 0 : bound, &self->low)) {
        range_coder_carry(self);
    }
    self->range = bit ? bound : self->range - bound;
    while (self->range < RANGE_MIN)
        range_coder_shift(self);
    return bit;
}

static inline bool code_bit(struct range_coder *self, odds_t *odds, bool bit)
{
    bit = code_by_chance(self, 8 * odds_chance(*odds), bit);
    odds_learn(odds, bit);
    return bit;
}

/* Codes `bits` bits, the highest first, each by those before it. `tree` has 2^bits odds. */
unsigned code_tree(struct range_coder *self, odds_t *tree, int bits, unsigned value);

unsigned code_number(struct range_coder *self, struct number_odds *odds, unsigned value);

/* Codes a number of either sign, whose size is below 2^15. */
int code_signed(struct range_coder *self, struct number_odds *odds, int value);
