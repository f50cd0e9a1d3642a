#include "encode/text/ink.h"

#include <stdlib.h>

#include "encode/text/contexts.h"

enum {
    CONTEXTS = 3, /* of the guesses, this many come from `followers` */
    HASHED_INPUTS = 3,
};

#define NO_GUESS UINT32_MAX

void ink_init(struct ink *self)
{
    mixer_init(&self->mixer);
}

/* Two classes for each doubling of the distance, on either side. */
static int classify_distance(int distance)
{
    int size = abs(distance);
    int length = bit_length(size);
    int class = length < 2 ? length : 2 * length - 2 + (size >> (length - 2) & 1);
    return INK_DISTANCES / 2 + (distance < 0 ? -1 - class : class);
}

/* The channel's neighbour to the left on an LCD, which for red is in the pixel before. */
static int subpixel_before(uint32_t left, uint32_t colour, int channel)
{
    return channel == RED ? channel_of(left, BLUE) : channel_of(colour, channel - 1);
}

static int guess_channel(const struct ink_place *place, int channel)
{
    return guess_by_edges(channel_of(place->left, channel), channel_of(place->above, channel),
                          channel_of(place->left_above, channel));
}

/* Codes one channel. `known` has the channels before it, and is 0 in the others. */
static int spell_channel(struct ink *self, struct range_coder *coder, const struct ink_place *place,
                         uint32_t known, int channel, int value)
{
    int before = subpixel_before(place->left, known, channel);
    /* Text for an LCD is smooth from one subpixel to the next, and icons from pixel to pixel. */
    int as_text = before + channel_of(place->above, channel) -
                  subpixel_before(place->left_above, place->above, channel);
    int as_icon = guess_channel(place, channel) +
                  (channel == RED ? 0 : before - guess_channel(place, channel - 1));
    int guesses[] = {CLAMP(as_text, 0, 255), CLAMP(as_icon, 0, 255)};
    uint32_t salt = (uint32_t)channel;
    uint32_t hashes[HASHED_INPUTS] = {
        hash_three(salt, place->background, 0),
        hash_three(salt + 4, place->background, (uint32_t)(channel == RED ? before >> 5 : before)),
        hash_three(salt + 8, channel == RED ? place->left : known, 0),
    };

    int node = 1;
    for (int bit = 7; bit >= 0; bit--) {
        odds_t *odds[MIXER_INPUTS];
        for (int i = 0; i < HASHED_INPUTS; i++)
            odds[i] = &self->hashed_odds[hashes[i] >> (32 - INK_HASHED_BITS) ^ (uint32_t)node];
        int threshold = (2 * node + 1) << bit & 0xff; /* the least value with a 1 here */
        for (int i = 0; i < MIXER_INPUTS - HASHED_INPUTS; i++)
            odds[HASHED_INPUTS + i] =
                &self->distance_odds[i][channel][bit][classify_distance(guesses[i] - threshold)];
        struct mixer_weights *weights =
            &self->weights[channel][MIN(odds_uses(*odds[1]) / 2, 2)][MIN(odds_uses(*odds[2]), 2)];
        node = 2 * node + code_mixed(coder, &self->mixer, weights, odds, value >> bit & 1);
    }
    return node & 0xff;
}

static uint32_t spell(struct ink *self, struct range_coder *coder, const struct ink_place *place,
                      uint32_t colour)
{
    uint32_t known = 0;
    for (int channel = RED; channel < CHANNELS; channel++) {
        int value = spell_channel(self, coder, place, known, channel, channel_of(colour, channel));
        known |= (uint32_t)value << (16 - 8 * channel);
    }
    self->spelt++;
    return known;
}

/* Says of each different guess in turn whether it is right. Returns that one, or NO_GUESS. */
static uint32_t try_guesses(struct ink *self, struct range_coder *coder,
                            const struct ink_place *place, const uint32_t *guesses, uint32_t colour)
{
    unsigned situation = (unsigned)(place->is_last << 4 | (place->left == place->left_above) << 3 |
                                    place->was_expected << 2 | self->was_guessed << 1);
    for (int i = 0; i < INK_GUESSES; i++) {
        uint32_t guess = guesses[i];
        /* A column is trimmed, so that neither of its ends repeats the pixel above. */
        if (guess == NO_GUESS || (guess == place->above && (place->is_first || place->is_last)))
            continue;
        unsigned agreeing = 0;
        for (int j = 0; j < INK_GUESSES; j++)
            agreeing |= (unsigned)(guesses[j] == guess) << j;
        if (agreeing & ((1U << i) - 1))
            continue;
        if (code_bit(coder, &self->guess_odds[agreeing << 5 | situation], guess == colour))
            return guess;
        situation |= 1;
    }
    return NO_GUESS;
}

uint32_t ink_code(struct ink *self, struct range_coder *coder, const struct ink_place *place,
                  uint32_t colour)
{
    uint32_t hashes[CONTEXTS] = {
        0,
        hash_three(place->above, place->left, place->is_last),
        hash_three(place->above, place->two_above, place->is_last + 2U),
    };
    hashes[0] = hash_add(hash_add(hashes[1], place->left_above), place->left_below);

    uint32_t guesses[INK_GUESSES] = {
        [CONTEXTS] = place->expected, place->above, place->background, place->left};
    for (int i = 0; i < CONTEXTS; i++) {
        uint32_t entry = self->followers[hashes[i] >> (32 - INK_GUESS_BITS)];
        guesses[i] = entry >> 24 == ((hashes[i] | 1) & 0xff) ? entry & 0xffffff : NO_GUESS;
    }

    uint32_t guessed = try_guesses(self, coder, place, guesses, colour);
    self->was_guessed = guessed != NO_GUESS;
    colour = self->was_guessed ? guessed : spell(self, coder, place, colour);
    for (int i = 0; i < CONTEXTS; i++)
        self->followers[hashes[i] >> (32 - INK_GUESS_BITS)] = (hashes[i] | 1) << 24 | colour;
    return colour;
}
