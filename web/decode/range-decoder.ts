/** Reads bits by their learnt odds. This folder mirrors gateway/encode/text, and docs/protocol.md. */

/** Each entry has the chance of a 1, less a half, in 8192ths; and in three bits its first uses. */
export type Odds = Int16Array;

/** The odds that one kind of number takes: for its size, and for its top bits at each size. */
export const NUMBER_ODDS = 17 + 17 * 8;

const RATES = Uint8Array.of(112, 76, 54, 40, 30, 22, 14, 7);
const RANGE_MIN = 1 << 24;

export function learn(odds: Odds, at: number, bit: number): void {
  const uses = odds[at]! & 7;
  const lean = odds[at]! >> 3;
  const step = (((bit ? 4092 : -4092) - lean) * RATES[uses]! + 128) >> 8;
  odds[at] = 8 * (lean + step) + (uses < 7 ? uses + 1 : 7);
}

export function hashAdd(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export const hashThree = (a: number, b: number, c: number): number =>
  hashAdd(hashAdd(hashAdd(1, a), b), c);

export const bitLength = (value: number): number => 32 - Math.clz32(value);

export const clamp = (value: number, low: number, high: number): number =>
  value < low ? low : value > high ? high : value;

/** A channel of a colour 0xRRGGBB, where 0 is red. */
export const channelOf = (colour: number, channel: number): number =>
  (colour >> (16 - 8 * channel)) & 0xff;

export const guessByEdges = (left: number, above: number, corner: number): number =>
  clamp(left + above - corner, Math.min(left, above), Math.max(left, above));

/** Throws unless the gateway's bytes make sense. */
export function check(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new RangeError(`a text rectangle ${fault}`);
}

export class RangeDecoder {
  /** The value and the range. They take all 32 bits, which a plain field would keep as a float. */
  readonly #state = Uint32Array.of(0, 0);
  #used = 0;

  constructor(private readonly bytes: Uint8Array) {
    for (let i = 0; i < 4; i++) this.#shift();
    this.#state[1] = 0xffffffff;
  }

  get isAtEnd(): boolean {
    return this.#used === this.bytes.length;
  }

  /** Reads a bit whose chance of being 1 is given in 65536ths. */
  byChance(chance: number): number {
    const state = this.#state;
    const bound = Math.imul(state[1]! >>> 16, chance) >>> 0;
    let bit = 1;
    if (state[0]! < bound) state[1] = bound;
    else {
      bit = 0;
      state[0]! -= bound;
      state[1]! -= bound;
    }
    while (state[1]! < RANGE_MIN) this.#shift();
    return bit;
  }

  bit(odds: Odds, at: number): number {
    const bit = this.byChance((odds[at]! & ~7) + 32768);
    learn(odds, at, bit);
    return bit;
  }

  tree(odds: Odds, at: number, bits: number): number {
    let node = 1;
    for (let i = 0; i < bits; i++) node = 2 * node + this.bit(odds, at + node);
    return node - (1 << bits);
  }

  /** Reads a number by the odds of one kind, among those that `odds` holds. */
  number(odds: Odds, kind = 0): number {
    const at = kind * NUMBER_ODDS;
    let size = 0;
    while (size < 16 && this.bit(odds, at + size)) size++;
    let found = size > 0 ? 1 : 0;
    for (let i = 1; i < size; i++)
      found =
        2 * found + (found < 8 ? this.bit(odds, at + 17 + 8 * size + found) : this.byChance(32768));
    return found;
  }

  signed(odds: Odds, kind = 0): number {
    const folded = this.number(odds, kind);
    return (folded >> 1) ^ -(folded & 1);
  }

  #shift(): void {
    check(this.#used < this.bytes.length, 'is cut short');
    const state = this.#state;
    state[0] = (state[0]! << 8) | this.bytes[this.#used++]!;
    state[1]! <<= 8;
  }
}
