#include "encode/text/mixer.h"

/* The logistic curve in whole numbers, so that every language arrives at the same table. */
void mixer_init(struct mixer *self)
{
    const uint64_t one = 1 << 24;
    uint64_t against = one;
    for (int logit = 0; logit <= MIXER_MAX_LOGIT; logit++, against -= against >> 8) {
        uint64_t chance = (one << 16) / (one + against);
        self->chances[MIXER_MAX_LOGIT + logit] = (uint16_t)chance;
        self->chances[MIXER_MAX_LOGIT - logit] = (uint16_t)(65536 - chance);
    }
    int logit = -MIXER_MAX_LOGIT;
    for (int chance = 0; chance < ODDS_HALF; chance++) {
        while (logit < MIXER_MAX_LOGIT && self->chances[MIXER_MAX_LOGIT + logit] < 16 * chance)
            logit++;
        self->logits[chance] = (int16_t)logit;
    }
}
