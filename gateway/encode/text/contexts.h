/* encode/text/contexts.h: the arithmetic by which the models choose among their odds. */
#pragma once

#include "util/base.h"

enum {
    RED,
    GREEN,
    BLUE,
    CHANNELS,
};

static inline int channel_of(uint32_t colour, int channel)
{
    return (int)(colour >> (16 - 8 * channel) & 0xff);
}

/* Takes one more value into a hash. Tables are indexed by the top bits. */
static inline uint32_t hash_add(uint32_t hash, uint32_t value)
{
    uint32_t product = (hash ^ value) * 0x9e3779b1U;
    return product ^ product >> 15;
}

static inline uint32_t hash_three(uint32_t a, uint32_t b, uint32_t c)
{
    return hash_add(hash_add(hash_add(1, a), b), c);
}

/* How many bits a number that is not negative takes. */
static inline int bit_length(int value)
{
    return value ? 32 - __builtin_clz((unsigned)value) : 0;
}

/* Guesses a value from its neighbours as JPEG-LS does: along an edge if there is one. */
static inline int guess_by_edges(int left, int above, int corner)
{
    return CLAMP(left + above - corner, MIN(left, above), MAX(left, above));
}
