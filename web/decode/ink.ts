/** Reads the pixels of a column that has not been seen. Colours are 0xRRGGBB. */
import { Mixer } from './mixer';
import {
  type RangeDecoder,
  bitLength,
  channelOf,
  clamp,
  guessByEdges,
  hashAdd,
  hashThree,
} from './range-decoder';

const GUESSES = 7;
const CONTEXTS = 3;
const NO_GUESS = -1;
const GUESS_BITS = 17;
const HASHED_BITS = 18;
const DISTANCES = 35;
const ODDS_PER_GUESS = 3 * 8 * DISTANCES;

/** By the distance from a guess, plus 255. There are two classes for each doubling. */
const DISTANCE_CLASSES = Uint8Array.from({ length: 511 }, (_, i) => {
  const size = Math.abs(i - 255);
  const length = bitLength(size);
  const steps = length < 2 ? length : 2 * length - 2 + ((size >> (length - 2)) & 1);
  return (DISTANCES >> 1) + (i < 255 ? -1 - steps : steps);
});

/** What is known around one pixel of a column. The flags are 0 or 1. */
export class Place {
  background = 0;
  above = 0;
  twoAbove = 0;
  left = 0;
  leftAbove = 0;
  leftBelow = 0;
  expected = 0;
  wasExpected = 0;
  isFirst = 0;
  isLast = 0;
}

const subpixelBefore = (left: number, colour: number, channel: number): number =>
  channel === 0 ? left & 0xff : channelOf(colour, channel - 1);

const guessChannel = ({ left, above, leftAbove }: Place, channel: number): number =>
  guessByEdges(channelOf(left, channel), channelOf(above, channel), channelOf(leftAbove, channel));

export class Ink {
  readonly #followers = new Int32Array(1 << GUESS_BITS);
  readonly #guessOdds = new Int16Array(32 << GUESSES);
  #wasGuessed = 0;
  /** The hashed odds, and then those by distance. */
  readonly #odds = new Int16Array((1 << HASHED_BITS) + 2 * ODDS_PER_GUESS);
  readonly #mixer = new Mixer(this.#odds, 27);
  readonly #hashes = new Int32Array(CONTEXTS);
  readonly #guesses = new Int32Array(GUESSES);

  read(decoder: RangeDecoder, place: Place): number {
    const hashes = this.#hashes;
    const guesses = this.#guesses;
    hashes[1] = hashThree(place.above, place.left, place.isLast);
    hashes[2] = hashThree(place.above, place.twoAbove, place.isLast + 2);
    hashes[0] = hashAdd(hashAdd(hashes[1], place.leftAbove), place.leftBelow);
    for (let i = 0; i < CONTEXTS; i++) {
      const entry = this.#followers[hashes[i]! >>> (32 - GUESS_BITS)]!;
      guesses[i] = entry >>> 24 === ((hashes[i]! | 1) & 0xff) ? entry & 0xffffff : NO_GUESS;
    }
    guesses[3] = place.expected;
    guesses[4] = place.above;
    guesses[5] = place.background;
    guesses[6] = place.left;

    let colour = this.#tryGuesses(decoder, place);
    this.#wasGuessed = colour === NO_GUESS ? 0 : 1;
    if (colour === NO_GUESS) {
      colour = 0;
      for (let channel = 0; channel < 3; channel++)
        colour |= this.#spellChannel(decoder, place, colour, channel) << (16 - 8 * channel);
    }
    for (let i = 0; i < CONTEXTS; i++)
      this.#followers[hashes[i]! >>> (32 - GUESS_BITS)] = ((hashes[i]! | 1) << 24) | colour;
    return colour;
  }

  #tryGuesses(decoder: RangeDecoder, place: Place): number {
    const guesses = this.#guesses;
    let situation =
      (place.isLast << 4) |
      (place.left === place.leftAbove ? 8 : 0) |
      (place.wasExpected << 2) |
      (this.#wasGuessed << 1);
    for (let i = 0; i < GUESSES; i++) {
      const guess = guesses[i]!;
      if (guess === NO_GUESS || (guess === place.above && place.isFirst | place.isLast)) continue;
      let agreeing = 0;
      for (let j = 0; j < GUESSES; j++) agreeing |= guesses[j] === guess ? 1 << j : 0;
      if (agreeing & ((1 << i) - 1)) continue;
      if (decoder.bit(this.#guessOdds, (agreeing << 5) | situation)) return guess;
      situation |= 1;
    }
    return NO_GUESS;
  }

  #spellChannel(decoder: RangeDecoder, place: Place, known: number, channel: number): number {
    const isRed = channel === 0;
    const before = subpixelBefore(place.left, known, channel);
    const beforeAbove = subpixelBefore(place.leftAbove, place.above, channel);
    const asText = clamp(before + channelOf(place.above, channel) - beforeAbove, 0, 255);
    const surprise = isRed ? 0 : before - guessChannel(place, channel - 1);
    const asIcon = clamp(guessChannel(place, channel) + surprise, 0, 255);
    const shift = 32 - HASHED_BITS;
    const byBackground = hashThree(channel, place.background, 0) >>> shift;
    const byBefore =
      hashThree(channel + 4, place.background, isRed ? before >> 5 : before) >>> shift;
    const byColour = hashThree(channel + 8, isRed ? place.left : known, 0) >>> shift;

    const odds = this.#odds;
    const { inputs } = this.#mixer;
    let node = 1;
    for (let bit = 7; bit >= 0; bit--) {
      const threshold = ((2 * node + 1) << bit) & 0xff;
      const distances = (1 << HASHED_BITS) + (8 * channel + bit) * DISTANCES;
      inputs[0] = byBackground ^ node;
      inputs[1] = byBefore ^ node;
      inputs[2] = byColour ^ node;
      inputs[3] = distances + DISTANCE_CLASSES[asText - threshold + 255]!;
      inputs[4] = distances + ODDS_PER_GUESS + DISTANCE_CLASSES[asIcon - threshold + 255]!;
      const trust =
        3 * Math.min((odds[byBefore ^ node]! & 7) >> 1, 2) +
        Math.min(odds[byColour ^ node]! & 7, 2);
      node = 2 * node + this.#mixer.bit(decoder, 9 * channel + trust);
    }
    return node & 0xff;
  }
}
