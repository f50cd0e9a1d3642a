/** Reads a bit by several odds at once, and learns which of them to trust. */
import { type Odds, type RangeDecoder, clamp, learn } from './range-decoder';

export const INPUTS = 5;
const MAX_LOGIT = 2047;
const FIRST_WEIGHT = 16384;
const MAX_WEIGHT = 131072;
const MIN_ERROR = 512;

/** The logistic curve: chances in 65536ths by logit, and logits by chance in 4096ths. */
const CHANCES = new Uint16Array(2 * MAX_LOGIT + 1);
const LOGITS = new Int16Array(4096);
for (let logit = 0, against = 2 ** 24; logit <= MAX_LOGIT; logit++, against -= against >> 8) {
  const chance = Math.floor(2 ** 40 / (2 ** 24 + against));
  CHANCES[MAX_LOGIT + logit] = chance;
  CHANCES[MAX_LOGIT - logit] = 65536 - chance;
}
for (let chance = 0, logit = -MAX_LOGIT; chance < LOGITS.length; chance++) {
  while (logit < MAX_LOGIT && CHANCES[MAX_LOGIT + logit]! < 16 * chance) logit++;
  LOGITS[chance] = logit;
}

export class Mixer {
  /** Where the next bit's inputs are in `odds`. The caller sets them. */
  readonly inputs = new Int32Array(INPUTS);
  readonly #logits = new Int32Array(INPUTS);
  readonly #weights: Int32Array;

  constructor(
    private readonly odds: Odds,
    weightSets: number,
  ) {
    this.#weights = new Int32Array(weightSets * INPUTS);
  }

  bit(decoder: RangeDecoder, weightSet: number): number {
    const { odds, inputs } = this;
    const logits = this.#logits;
    const weights = this.#weights;
    const first = weightSet * INPUTS;
    let sum = 0;
    for (let i = 0; i < INPUTS; i++) {
      const logit = (logits[i] = LOGITS[(odds[inputs[i]!]! >> 4) + 2048]!);
      sum = (sum + Math.imul(logit, weights[first + i]! + FIRST_WEIGHT)) | 0;
    }
    const chance = CHANCES[clamp(sum >> 16, -MAX_LOGIT, MAX_LOGIT) + MAX_LOGIT]!;
    const bit = decoder.byChance(chance);

    const error = (bit << 16) - chance;
    if (error > -MIN_ERROR && error < MIN_ERROR) return bit;
    for (let i = 0; i < INPUTS; i++) {
      const weight = weights[first + i]! + ((Math.imul(logits[i]!, error) + (1 << 13)) >> 14);
      weights[first + i] = clamp(weight, -MAX_WEIGHT, MAX_WEIGHT);
      learn(odds, inputs[i]!, bit);
    }
    return bit;
  }
}
