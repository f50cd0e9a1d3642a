/** Turns the rectangles of the text encoding into pixels. Each needs all those before it. */
import { CELL_SIDE, CellKind, Cells } from './cells';
import { Columns, Stroke } from './columns';
import { RangeDecoder, check } from './range-decoder';
import { Kind, baselineOf, kindOf, valueOf, xOf } from './tokens';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A part of the rectangle, with a pixel in each entry as ImageData has it. */
export interface Patch extends Box {
  pixels: Int32Array;
}

const FLAG_FORGET = 1;
const FLAG_FLEETING = 2;
const TOKENS_PER_STEP = 64;

/** ImageData's bytes as one little-endian number. It is opaque, and so never 0. */
const toPixel = (colour: number): number =>
  (0xff << 24) | ((colour & 0xff) << 16) | (colour & 0xff00) | (colour >> 16);

const blank = (box: Box): Patch => ({ ...box, pixels: new Int32Array(box.width * box.height) });

/** Copies what the two have in common. */
function copyInto(target: Patch, source: Patch): Patch {
  const x = Math.max(target.x, source.x);
  const width = Math.min(target.x + target.width, source.x + source.width) - x;
  const bottom = Math.min(target.y + target.height, source.y + source.height);
  for (let y = Math.max(target.y, source.y); y < bottom; y++) {
    const start = (y - source.y) * source.width + x - source.x;
    const row = source.pixels.subarray(start, start + width);
    target.pixels.set(row, (y - target.y) * target.width + x - target.x);
  }
  return target;
}

/** Paints the columns of one drawing, and refuses any that lie outside it or cover it twice. */
class Pen {
  readonly patch: Patch;
  readonly #last = new Stroke();
  readonly #lowestColours: Int32Array;
  #x = 0;
  #baseline = 0;
  #pixelsLeft: number;
  #tokensLeft: number;

  constructor(
    private readonly columns: Columns,
    box: Box,
    private readonly background: number,
  ) {
    this.patch = blank(box);
    this.#lowestColours = new Int32Array(box.width + 1).fill(background);
    this.#pixelsLeft = box.width * box.height;
    this.#tokensLeft = 2 * this.#pixelsLeft + 1;
  }

  /** Follows some tokens. Returns the kind of the one that ends the drawing, or 0 before that. */
  step(decoder: RangeDecoder): number {
    const last = this.#last;
    for (let i = 0; i < TOKENS_PER_STEP; i++) {
      check(this.#tokensLeft-- > 0, 'has too many tokens');
      const background = this.#lowestColours[this.#x]!;
      const token = this.columns.read(decoder, last, background);
      const kind = kindOf(token);
      if (kind === Kind.end || kind === Kind.abandon) return kind;
      check(kind !== 0, 'has an unknown token');
      if (kind !== Kind.repeat) this.columns.find(last, token, background);
      if (kind === Kind.gap) this.#x += valueOf(token);
      else if (kind === Kind.line) {
        this.#x = xOf(token) - this.patch.x;
        this.#baseline = baselineOf(token) - this.patch.y;
      } else this.#paintLast(kind === Kind.repeat ? valueOf(token) : 1);
      check(this.#x >= 0 && this.#x <= this.patch.width, 'moves the pen outside');
    }
    return 0;
  }

  /** Lets each pixel that no column has painted repeat the one above it. */
  finish(): void {
    const { pixels, width } = this.patch;
    for (let at = 0; at < width; at++) pixels[at] ||= toPixel(this.background);
    for (let at = width; at < pixels.length; at++) pixels[at] ||= pixels[at - width]!;
  }

  #paintLast(count: number): void {
    const { pixels, width } = this.patch;
    const { start, height, rise } = this.#last;
    const top = this.#baseline + rise;
    this.#pixelsLeft -= count * height;
    check(height > 0, 'paints a column that is not known');
    check(top >= 0 && top + height <= this.patch.height, 'paints above or below itself');
    check(this.#x + count <= width && this.#pixelsLeft >= 0, 'paints too much');
    const { store } = this.columns;
    for (let row = 0; row < height; row++) {
      const pixel = toPixel(store[start + row]!);
      for (let i = 0, at = (top + row) * width + this.#x; i < count; i++) pixels[at + i] = pixel;
    }
    while (count-- > 0) this.#lowestColours[this.#x++] = store[start + height - 1]!;
  }
}

/** The cells of a rectangle: the photographs in them, and the runs that are not skipped. */
interface Layout {
  photos: Patch[];
  runs: Box[];
  hasSkipped: boolean;
}

function* readCells(cells: Cells, decoder: RangeDecoder, box: Box): Generator<void, Layout> {
  const layout: Layout = { photos: [], runs: [], hasSkipped: false };
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  for (let y = box.y - (box.y % CELL_SIDE); y < bottom; y += CELL_SIDE) {
    const top = Math.max(y, box.y);
    let run: Box | undefined;
    for (let x = box.x - (box.x % CELL_SIDE); x < right; x += CELL_SIDE) {
      const kind = cells.readKind(decoder);
      if (kind === CellKind.skipped) {
        layout.hasSkipped = true;
        run = undefined;
        continue;
      }
      if (!run) {
        const height = Math.min(y + CELL_SIDE, bottom) - top;
        layout.runs.push((run = { x: Math.max(x, box.x), y: top, width: 0, height }));
      }
      run.width = Math.min(x + CELL_SIDE, right) - run.x;
      if (kind === CellKind.drawing) continue;
      const colours = kind === CellKind.known ? cells.readKnown(decoder) : cells.readNew(decoder);
      layout.photos.push({
        x,
        y,
        width: CELL_SIDE,
        height: CELL_SIDE,
        pixels: colours.map(toPixel),
      });
      yield;
    }
  }
  return layout;
}

export class TextRectDecoder {
  /** About 8 MiB at most. */
  #learnt?: { columns: Columns; cells: Cells };

  /**
   * Gives the patches to show, and yields often, so that the caller can let the page work. It throws
   * a RangeError for bytes that make no sense, and after that needs a rectangle that starts afresh.
   */
  *decode(box: Box, bytes: Uint8Array): Generator<void, Patch[]> {
    const decoder = new RangeDecoder(bytes.subarray(4));
    const head = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
    const learnt =
      (head >>> 24) & FLAG_FORGET ? { columns: new Columns(), cells: new Cells() } : this.#learnt;
    this.#learnt = undefined;
    check(learnt !== undefined, 'builds on one that is lost');

    const { photos, runs, hasSkipped } = yield* readCells(learnt.cells, decoder, box);
    learnt.columns.isFleeting = ((head >>> 24) & FLAG_FLEETING) !== 0;
    const pen = new Pen(learnt.columns, box, head & 0xffffff);
    let ending: number;
    while (!(ending = pen.step(decoder))) yield;
    check(decoder.isAtEnd, 'has bytes left over');
    this.#learnt = learnt;
    if (ending === Kind.abandon) return [];

    pen.finish();
    for (const photo of photos) copyInto(pen.patch, photo);
    return hasSkipped ? runs.map((run) => copyInto(blank(run), pen.patch)) : [pen.patch];
  }
}
