/* encode/text/ink.h: codes the pixels of a column that the viewer has not seen. */
#pragma once

#include "encode/text/mixer.h"

enum {
    INK_GUESSES = 7,
    INK_GUESS_BITS = 17,
    INK_HASHED_BITS = 18,
    INK_DISTANCES = 35, /* how many classes of distance from a guess there are */
};

/* What is known around one pixel of a column. */
struct ink_place {
    uint32_t background; /* the colour above the column */
    uint32_t above;
    uint32_t two_above;
    uint32_t left;
    uint32_t left_above;
    uint32_t left_below;
    uint32_t expected; /* at this height in the column that usually comes here */
    bool was_expected; /* the pixel above was */
    bool is_first;
    bool is_last;
};

struct ink {
    struct mixer mixer;
    uint32_t followers[1 << INK_GUESS_BITS]; /* the last colour in a context, under a check */
    odds_t guess_odds[32 << INK_GUESSES];
    bool was_guessed;

    odds_t hashed_odds[1 << INK_HASHED_BITS];
    odds_t distance_odds[2][3][8][INK_DISTANCES];
    struct mixer_weights weights[3][3][3];
    size_t spelt; /* how many pixels no guess has met, which is where the time goes */
};

/* Prepares zeroed memory. */
void ink_init(struct ink *self);

uint32_t ink_code(struct ink *self, struct range_coder *coder, const struct ink_place *place,
                  uint32_t colour);
