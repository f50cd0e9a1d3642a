/** Reads the steps that paint a drawing. A token has its kind in the top four bits of 32. */
import { NUMBER_ODDS, type RangeDecoder, bitLength, hashAdd } from './range-decoder';

export const Kind = { column: 1, gap: 2, repeat: 3, line: 4, new: 5, end: 6, abandon: 7 } as const;
const Outcome = { firstGuess: 0, laterGuess: 1, speltOut: 2, newColumn: 3 } as const;
const NumberOf = { rise: 0, gap: 1, repeat: 2, x: 3, baseline: 4 } as const;

export const SLOT_BITS = 16;
export const SLOTS = 1 << SLOT_BITS;
const FOLLOWERS = 4;
const GUESSES = 2 + FOLLOWERS;
const OTHER_LISTS = 1024;
const HISTORY = 1 << 18;
const HASH_BITS = 16;
const LINE_HASH_BITS = 13;
const MATCH_CONTEXT = 6;
const MAX_MATCH_LENGTH = 32;

export const kindOf = (token: number): number => token >>> 28;
export const valueOf = (token: number): number => token & 0xfffffff;
export const slotOf = (column: number): number => (column >> 8) & (SLOTS - 1);
export const riseOf = (column: number): number => (column << 24) >> 24;
export const xOf = (line: number): number => (line >> 14) & 0x3fff;
export const baselineOf = (line: number): number => line & 0x3fff;
export const columnToken = (slot: number, rise: number): number =>
  (Kind.column << 28) | (slot << 8) | (rise & 0xff);

export class Tokens {
  readonly #history = new Int32Array(HISTORY);
  #count = 0;
  #match = 0;
  #matchLength = 0;
  readonly #places = new Int32Array(1 << HASH_BITS);
  readonly #linePlaces = new Int32Array(1 << LINE_HASH_BITS);
  readonly #afterTwo = new Int32Array(1 << HASH_BITS);
  readonly #afterOne = new Int32Array((OTHER_LISTS + SLOTS) * FOLLOWERS);
  readonly #firstRises = new Int8Array(SLOTS);

  #outcome: number = Outcome.firstGuess;
  #shift = 0;
  #line = 0;

  readonly #guessOdds = new Int16Array(GUESSES * (FOLLOWERS + 1) * 3 * 2 * 4 * 8);
  readonly #kindOdds = new Int16Array(8 * 4 * 8);
  readonly #slotOdds = new Int16Array(2 * SLOTS);
  readonly #numberOdds = new Int16Array(5 * NUMBER_ODDS);
  readonly #guesses = new Int32Array(GUESSES);

  /** The token that most likely comes next, or 0. */
  expect(): number {
    return this.#match ? this.#matched() : this.#afterOne[this.#findAfterOne()]!;
  }

  /** Reads a token. Follow it with `learn`, or for a new column with `learnNew`. */
  read(decoder: RangeDecoder): number {
    return this.#tryGuesses(decoder) || this.#spell(decoder);
  }

  learn(token: number): void {
    const hasMatched = this.#matched() === token;
    this.#match = hasMatched ? (this.#match + 1) | 0 : 0;
    this.#matchLength = hasMatched ? Math.min(this.#matchLength + 1, MAX_MATCH_LENGTH) : 0;
    this.#moveToFront(this.#findAfterOne(), token);
    this.#afterTwo[this.#hashLast(2) >>> (32 - HASH_BITS)] = token;
    this.#history[this.#count & (HISTORY - 1)] = token;
    this.#count = (this.#count + 1) | 0;

    if (kindOf(token) === Kind.line) {
      this.#seekMatch(this.#linePlaces, this.#hashLast(1) >>> (32 - LINE_HASH_BITS));
      this.#line = token;
      this.#shift = 0;
    } else if (this.#matchLength < MAX_MATCH_LENGTH) {
      this.#seekMatch(this.#places, this.#hashLast(MATCH_CONTEXT) >>> (32 - HASH_BITS));
    }
  }

  learnNew(column: number): void {
    const list = (OTHER_LISTS + slotOf(column)) * FOLLOWERS;
    this.#firstRises[slotOf(column)] = riseOf(column);
    this.#afterOne.fill(0, list, list + FOLLOWERS);
    this.learn(column);
  }

  #at(place: number): number {
    return this.#history[place & (HISTORY - 1)]!;
  }

  #hashLast(count: number): number {
    let hash = 0;
    for (let back = 1; back <= count; back++) hash = hashAdd(hash, this.#at(this.#count - back));
    return hash;
  }

  #findAfterOne(): number {
    const last = this.#at(this.#count - 1);
    const isColumn = kindOf(last) === Kind.column;
    return (
      FOLLOWERS * (isColumn ? OTHER_LISTS + slotOf(last) : hashAdd(0, last) & (OTHER_LISTS - 1))
    );
  }

  #matched(): number {
    return this.#match ? this.#at(this.#match) : 0;
  }

  #tryGuesses(decoder: RangeDecoder): number {
    const guesses = this.#guesses;
    guesses[0] = this.#matched();
    guesses[1] = this.#afterTwo[this.#hashLast(2) >>> (32 - HASH_BITS)]!;
    let followers = 0;
    for (let i = 0, list = this.#findAfterOne(); i < FOLLOWERS; i++)
      if ((guesses[2 + i] = this.#afterOne[list + i]!)) followers++;
    const followsColumn = kindOf(this.#at(this.#count - 1)) === Kind.column ? 1 : 0;

    for (let i = 0, wrong = 0; i < GUESSES; i++) {
      const guess = guesses[i]!;
      let first = 0;
      while (guesses[first] !== guess) first++;
      if (!guess || first < i) continue;
      const support =
        (i === 0 ? bitLength(this.#matchLength) & ~1 : 0) +
        (i < 2 && guess === guesses[i + 1] ? 1 : 0);
      const rank = (i * (FOLLOWERS + 1) + followers) * 3 + Math.min(wrong, 2);
      const at = ((rank * 2 + followsColumn) * 4 + this.#outcome) * 8 + support;
      if (decoder.bit(this.#guessOdds, at)) {
        this.#outcome = wrong ? Outcome.laterGuess : Outcome.firstGuess;
        return guess;
      }
      wrong++;
    }
    return 0;
  }

  #spell(decoder: RangeDecoder): number {
    const numbers = this.#numberOdds;
    const last = kindOf(this.#at(this.#count - 1));
    const kind = decoder.tree(this.#kindOdds, (last * 4 + this.#outcome) * 8, 3);
    this.#outcome = kind === Kind.new ? Outcome.newColumn : Outcome.speltOut;
    switch (kind) {
      case Kind.column: {
        const startsGlyph = last === Kind.gap || last === Kind.line;
        const slot = decoder.tree(this.#slotOdds, startsGlyph ? SLOTS : 0, SLOT_BITS);
        this.#shift += decoder.signed(numbers, NumberOf.rise);
        return columnToken(slot, this.#firstRises[slot]! + this.#shift);
      }
      case Kind.gap:
        return (kind << 28) | (1 + decoder.number(numbers, NumberOf.gap));
      case Kind.repeat:
        return (kind << 28) | (1 + decoder.number(numbers, NumberOf.repeat));
      case Kind.line: {
        const x = xOf(this.#line) + decoder.signed(numbers, NumberOf.x);
        const baseline = baselineOf(this.#line) + decoder.signed(numbers, NumberOf.baseline);
        return (kind << 28) | ((x & 0x3fff) << 14) | (baseline & 0x3fff);
      }
      default:
        return kind << 28;
    }
  }

  #moveToFront(list: number, token: number): void {
    const lists = this.#afterOne;
    let place = list;
    while (place < list + FOLLOWERS - 1 && lists[place] !== token) place++;
    for (; place > list; place--) lists[place] = lists[place - 1]!;
    lists[list] = token;
  }

  #seekMatch(places: Int32Array, at: number): void {
    const place = places[at]!;
    if (!this.#match && place) {
      let length = 0;
      while (
        length < MAX_MATCH_LENGTH &&
        this.#at(place - 1 - length) === this.#at(this.#count - 1 - length)
      )
        length++;
      this.#match = length ? place : 0;
      this.#matchLength = length;
    }
    places[at] = this.#count;
  }
}
