/** Reads what each square of a rectangle holds, and keeps the squares of photographs. */
import {
  NUMBER_ODDS,
  type RangeDecoder,
  bitLength,
  channelOf,
  guessByEdges,
} from './range-decoder';
import { Ring } from './ring';

export const CELL_SIDE = 32;
export const CellKind = { drawing: 0, skipped: 1, known: 2, new: 3 } as const;
const CELL_PIXELS = CELL_SIDE * CELL_SIDE;
const SLOTS = 512;
const GREEN = 1;

/** Green goes first, and the others as their difference from it. */
const planeOf = (colour: number, channel: number): number =>
  channelOf(colour, channel) - (channel === GREEN ? 0 : channelOf(colour, GREEN));

export class Cells {
  readonly #pixels = new Int32Array(SLOTS * CELL_PIXELS);
  readonly #slots = new Ring(0, SLOTS);
  readonly #isSpared = new Uint8Array(SLOTS);
  #lastSlot = 0;
  #lastKind: number = CellKind.drawing;
  readonly #kindOdds = new Int16Array(4 * 4);
  readonly #slotOdds = new Int16Array(NUMBER_ODDS);
  readonly #errorOdds = new Int16Array(3 * 8 * 4 * NUMBER_ODDS);

  readKind(decoder: RangeDecoder): number {
    return (this.#lastKind = decoder.tree(this.#kindOdds, 4 * this.#lastKind, 2));
  }

  /** Gives a cell's pixels, in rows. They hold until the next cell is read. */
  readKnown(decoder: RangeDecoder): Int32Array {
    this.#lastSlot = (this.#lastSlot + 1 + decoder.number(this.#slotOdds)) % SLOTS;
    this.#isSpared[this.#lastSlot] = 1;
    return this.#pixelsOf(this.#lastSlot);
  }

  readNew(decoder: RangeDecoder): Int32Array {
    const pixels = this.#pixelsOf(this.#slots.takeUnspared(this.#isSpared));
    for (let at = 0; at < CELL_PIXELS; at++) pixels[at] = this.#readPixel(decoder, pixels, at);
    return pixels;
  }

  #pixelsOf(slot: number): Int32Array {
    return this.#pixels.subarray(slot * CELL_PIXELS, (slot + 1) * CELL_PIXELS);
  }

  #readPixel(decoder: RangeDecoder, pixels: Int32Array, at: number): number {
    const x = at % CELL_SIDE;
    const hasAbove = at >= CELL_SIDE;
    const left = x > 0 ? pixels[at - 1]! : hasAbove ? pixels[at - CELL_SIDE]! : 0;
    const above = hasAbove ? pixels[at - CELL_SIDE]! : left;
    const corner = x > 0 && hasAbove ? pixels[at - CELL_SIDE - 1]! : above;
    const ahead = x < CELL_SIDE - 1 && hasAbove ? pixels[at - CELL_SIDE + 1]! : above;

    let known = 0;
    for (let i = 0, error = 0; i < 3; i++) {
      const channel = i < 2 ? 1 - i : 2;
      const a = planeOf(left, channel);
      const b = planeOf(above, channel);
      const c = planeOf(corner, channel);
      const guess = guessByEdges(a, b, c) + channelOf(known, GREEN);
      const unrest = Math.abs(a - c) + Math.abs(b - c) + Math.abs(planeOf(ahead, channel) - b);
      const kind =
        (i * 8 + Math.min(bitLength(unrest), 7)) * 4 + Math.min(bitLength(Math.abs(error)), 3);
      error = decoder.signed(this.#errorOdds, kind);
      known |= ((guess + error) & 0xff) << (16 - 8 * channel);
    }
    return known;
  }
}
