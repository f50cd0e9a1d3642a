/* encode/text/mixer.h: codes a bit by several odds at once, and learns which of them to trust. */
#pragma once

#include "encode/text/range_coder.h"

enum {
    MIXER_INPUTS = 5,
    MIXER_MAX_LOGIT = 2047, /* a logit is the logarithm of the odds, in about 256ths */
};

/* In 65536ths, less the MIXER_FIRST_WEIGHT that each starts from. */
struct mixer_weights {
    int32_t of[MIXER_INPUTS];
};

struct mixer {
    uint16_t chances[2 * MIXER_MAX_LOGIT + 1]; /* by logit, in 65536ths */
    int16_t logits[ODDS_HALF];                 /* by chance, in 4096ths */
};

void mixer_init(struct mixer *self);

enum {
    MIXER_FIRST_WEIGHT = 16384,
    MIXER_MIN_ERROR = 512,
    MIXER_MAX_WEIGHT = 131072, /* so that no sum passes 31 bits */
};

static inline bool code_mixed(struct range_coder *coder, const struct mixer *self,
                              struct mixer_weights *weights, odds_t *const odds[MIXER_INPUTS],
                              bool bit)
{
    int logits[MIXER_INPUTS];
    int sum = 0;
    for (int i = 0; i < MIXER_INPUTS; i++) {
        logits[i] = self->logits[odds_chance(*odds[i]) >> 1];
        sum += logits[i] * (weights->of[i] + MIXER_FIRST_WEIGHT);
    }
    int chance =
        self->chances[CLAMP(sum >> 16, -MIXER_MAX_LOGIT, MIXER_MAX_LOGIT) + MIXER_MAX_LOGIT];
    bit = code_by_chance(coder, chance, bit);

    /* Most bits are no surprise, and learning from those would take half of the time. */
    int error = (bit << 16) - chance;
    if (error > -MIXER_MIN_ERROR && error < MIXER_MIN_ERROR)
        return bit;
    for (int i = 0; i < MIXER_INPUTS; i++) {
        int weight = weights->of[i] + ((logits[i] * error + (1 << 13)) >> 14);
        weights->of[i] = CLAMP(weight, -MIXER_MAX_WEIGHT, MIXER_MAX_WEIGHT);
        odds_learn(odds[i], bit);
    }
    return bit;
}
