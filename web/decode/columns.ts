/** The columns of pixels that have been learnt, and the reading of a new one. */
import { Ink, Place } from './ink';
import { NUMBER_ODDS, type RangeDecoder, check } from './range-decoder';
import { Ring } from './ring';
import { Kind, SLOTS, Tokens, columnToken, kindOf, riseOf, slotOf } from './tokens';

const MAX_HEIGHT = 64;
const LASTING_PIXELS = 768 * 1024;
const FLEETING_PIXELS = 64 * 1024;
const FLEETING_SLOTS = 8192;

/** A column in its place on a line. One of height 0 is only its background. */
export class Stroke {
  start = 0;
  height = 0;
  rise = 0;
  /** The colour above it. */
  background = 0;
}

export class Columns {
  /** The pixels of all columns. */
  readonly store = new Int32Array(LASTING_PIXELS + FLEETING_PIXELS);
  /** Whether new columns belong to an animation, and so must not push the others out. */
  isFleeting = false;
  readonly #starts = new Int32Array(SLOTS);
  readonly #heights = new Uint8Array(SLOTS);
  readonly #isSpared = new Uint8Array(SLOTS);
  readonly #lasting = {
    pixels: new Ring(0, LASTING_PIXELS),
    slots: new Ring(0, SLOTS - FLEETING_SLOTS),
  };
  readonly #fleeting = {
    pixels: new Ring(LASTING_PIXELS, FLEETING_PIXELS),
    slots: new Ring(SLOTS - FLEETING_SLOTS, FLEETING_SLOTS),
  };

  readonly #tokens = new Tokens();
  readonly #ink = new Ink();
  readonly #topOdds = new Int16Array(3 * NUMBER_ODDS);
  readonly #bottomOdds = new Int16Array(5 * NUMBER_ODDS);
  readonly #expected = new Stroke();
  readonly #place = new Place();
  readonly #pixels = new Int32Array(MAX_HEIGHT);

  /**
   * Reads a token. A new column is learnt, and comes as a known one. `left` is the stroke beside
   * the pen, and `background` the colour above the pen.
   */
  read(decoder: RangeDecoder, left: Stroke, background: number): number {
    const token = this.#tokens.read(decoder);
    if (kindOf(token) !== Kind.new) {
      this.#tokens.learn(token);
      if (kindOf(token) === Kind.column) this.#renew(slotOf(token));
      return token;
    }
    const leftBottom = left.rise + left.height;
    const rise =
      left.rise + decoder.signed(this.#topOdds, left.height && (left.height > 6 ? 2 : 1));
    const kind = left.height && 1 + (rise === left.rise ? 1 : 0) + (leftBottom === 0 ? 2 : 0);
    const height = leftBottom + decoder.signed(this.#bottomOdds, kind) - rise;
    check(height >= 1 && height <= MAX_HEIGHT, 'has a column of a wrong height');
    this.#readPixels(decoder, left, background, rise, height);

    const column = columnToken(this.#remember(height), rise);
    this.#tokens.learnNew(column);
    return column;
  }

  /** Sets the stroke to a token's column, or to none for any other token. */
  find(stroke: Stroke, token: number, background: number): void {
    const isColumn = kindOf(token) === Kind.column;
    stroke.start = isColumn ? this.#starts[slotOf(token)]! : 0;
    stroke.height = isColumn ? this.#heights[slotOf(token)]! : 0;
    stroke.rise = isColumn ? riseOf(token) : 0;
    stroke.background = background;
  }

  #colourAt(stroke: Stroke, rise: number): number {
    const row = Math.min(rise - stroke.rise, stroke.height - 1);
    return row < 0 ? stroke.background : this.store[stroke.start + row]!;
  }

  #readPixels(
    decoder: RangeDecoder,
    left: Stroke,
    background: number,
    rise: number,
    height: number,
  ): void {
    const place = this.#place;
    this.find(this.#expected, this.#tokens.expect(), background);
    if (!left.height) left.background = background;
    place.background = place.above = place.twoAbove = background;
    place.left = this.#colourAt(left, rise - 1);
    place.leftBelow = this.#colourAt(left, rise);
    place.wasExpected = 0;
    for (let row = 0; row < height; row++) {
      place.leftAbove = place.left;
      place.left = place.leftBelow;
      place.leftBelow = this.#colourAt(left, rise + row + 1);
      place.expected = this.#colourAt(this.#expected, rise + row);
      place.isFirst = row === 0 ? 1 : 0;
      place.isLast = row === height - 1 ? 1 : 0;
      const colour = this.#ink.read(decoder, place);
      place.wasExpected = colour === place.expected ? 1 : 0;
      place.twoAbove = place.above;
      place.above = this.#pixels[row] = colour;
    }
  }

  /** Moves an ageing column to the front of its ring, so that what is in use does not make way. */
  #renew(slot: number): void {
    const { pixels } = this.#lasting;
    const from = this.#starts[slot]!;
    if (slot >= SLOTS - FLEETING_SLOTS || pixels.ageOf(from) < LASTING_PIXELS / 4) return;
    const start = (this.#starts[slot] = pixels.take(this.#heights[slot]!));
    this.store.copyWithin(start, from, from + this.#heights[slot]!);
    this.#isSpared[slot] = 1;
  }

  /** Stores the pixels that have just been read, and returns their slot. */
  #remember(height: number): number {
    const { pixels, slots } = this.isFleeting ? this.#fleeting : this.#lasting;
    const start = pixels.take(height);
    const slot = slots.takeUnspared(this.#isSpared);
    for (let row = 0; row < height; row++) this.store[start + row] = this.#pixels[row]!;
    this.#starts[slot] = start;
    this.#heights[slot] = height;
    return slot;
  }
}
