#include "dice.h"

static uint64_t state;
static uint64_t taste; /* decides which choices this seed favours */

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t roll(void)
{
    return mix(state += UINT64_C(0x9e3779b97f4a7c15));
}

void dice_seed(uint64_t seed)
{
    state = mix(seed);
    taste = roll();
}

int dice_between(int low, int high)
{
    return low + (int)(roll() % (uint64_t)MAX(high - low + 1, 1));
}

bool dice_one_in(int count)
{
    return dice_between(1, count) == 1;
}

uint64_t dice_duration_us(uint64_t low_us, uint64_t high_us)
{
    uint64_t from_us = low_us << dice_between(0, 63 - __builtin_clzll(high_us / low_us));
    return from_us + roll() % (MIN(2 * from_us, high_us) - from_us + 1);
}

/* A table's first choice is its staple, and keeps its weight in every seed. */
static int weigh(const struct choice *choices, size_t count, size_t index)
{
    static const int factors[] = {0, 1, 1, 1, 1, 4};
    uint64_t liking = mix(taste + 64 * count + index) % ARRAY_LENGTH(factors);
    return choices[index].weight * (index == 0 ? 1 : factors[liking]);
}

void dice_choose(const struct choice *choices, size_t count, void *actor)
{
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += weigh(choices, count, i);
    size_t index = 0;
    for (int left = dice_between(1, total); (left -= weigh(choices, count, index)) > 0;)
        index++;
    choices[index].run(actor);
}
