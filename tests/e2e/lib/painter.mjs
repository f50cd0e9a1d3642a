// Drives tests/tools/painter.c, and compares pictures with what the X server shows.
// A picture is { width, height, rgb }, with three bytes a pixel.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { Child, temporaryFolder, until } from './process.mjs';

/** Asks a tool to write its picture to a file. Further numbers in its answer come as `extra`. */
export function dumper(scope, child) {
  const folder = temporaryFolder(scope);
  let count = 0;
  return async (...words) => {
    const path = join(folder, `${count++ % 16}.rgb`);
    const [width, height, ...extra] = (await child.ask('dump', path, ...words))
      .split(' ')
      .map(Number);
    return { width, height, rgb: readFileSync(path), extra };
  };
}

export function readPng(bytes) {
  const { width, height, data } = PNG.sync.read(bytes);
  const rgb = Buffer.alloc(3 * width * height);
  for (let i = 0; i < rgb.length; i++) rgb[i] = data[i + Math.floor(i / 3)];
  return { width, height, rgb };
}

export function crop(picture, [x, y, width, height]) {
  const start = (row) => 3 * ((y + row) * picture.width + x);
  const rows = Array.from({ length: height }, (_, row) =>
    picture.rgb.subarray(start(row), start(row) + 3 * width),
  );
  return { width, height, rgb: Buffer.concat(rows) };
}

function describeDifference(got, expected) {
  if (got.width !== expected.width || got.height !== expected.height) {
    return `it is ${got.width}x${got.height}, not ${expected.width}x${expected.height}`;
  }
  const at = Math.floor(got.rgb.findIndex((byte, i) => byte !== expected.rgb[i]) / 3);
  const colour = ({ rgb }) => rgb.subarray(3 * at, 3 * at + 3).toString('hex');
  return `(${at % got.width}, ${Math.floor(at / got.width)}) is ${colour(got)}, not ${colour(expected)}`;
}

/** Waits until `viewer.picture()` is what `truth()` gives, after `viewer.reduce` if it has one. */
export async function untilSame(viewer, truth, timeoutMs) {
  let got, expected;
  await until(
    () =>
      `${viewer.name ?? 'the viewer'} to show the exact picture: ${describeDifference(got, expected)}`,
    async () => {
      got = await viewer.picture();
      expected = await truth();
      if (viewer.reduce) expected = viewer.reduce(expected);
      return got.width === expected.width && got.rgb.equals(expected.rgb);
    },
    timeoutMs,
  );
}

export function startPainter(scope, display) {
  const child = new Child(scope, 'build/tests/painter', [], { DISPLAY: display });
  const screen = dumper(scope, child);

  /** What its windows were sent: `{ kind: 'key', down, code: KEYSYM, state }`, or a button's x and y. */
  const events = () =>
    [...child.stdout.matchAll(/^(key|button) (down|up) (\d+) (\d+) ?(\d*)\n/gm)].map(
      ([, kind, way, code, a, b]) => ({
        kind,
        down: way === 'down',
        code: Number(code),
        ...(kind === 'key' ? { state: Number(a) } : { x: Number(a), y: Number(b) }),
      }),
    );

  /** Follows the keys and buttons that go down from now on. */
  function followPresses() {
    const start = events().length;
    const presses = () =>
      events()
        .slice(start)
        .filter(({ down }) => down);
    async function expectPresses(...codes) {
      await until(
        () => `more than ${JSON.stringify(presses())}`,
        () => presses().length >= codes.length,
      );
      assert.deepEqual(
        presses().map(({ code }) => code),
        codes,
      );
    }
    return { presses, expectPresses };
  }

  return {
    child,
    screen,
    events,
    followPresses,
    ask: (...words) => child.ask(...words),
    async open(id, [x, y, width, height], scene = 'article', seed = id) {
      await child.ask('window', id, x, y, width, height);
      await child.ask('draw', id, 0, 0, width, height, scene, seed, 0, 200);
    },
    /** An ordinary window. Gives its id. */
    async openApp(id, box, scene = 'article', seed = id, owner = -1) {
      const window = Number(await child.ask('app', id, ...box, owner));
      await child.ask('draw', id, 0, 0, 1000, 1000, scene, seed, 0, 200);
      return window;
    },
    /** The keysyms that were pressed, apart from modifiers, as text. */
    typed: () =>
      String.fromCodePoint(
        ...events()
          .filter(({ kind, down, code }) => kind === 'key' && down && code < 0xfe00)
          .map(({ code }) => code),
      ),
    /** The keys and buttons that are down. A key may be released under another keysym. */
    heldDown: () => events().reduce((count, { down }) => count + (down ? 1 : -1), 0),
    async expectTyped(text) {
      await until(
        () => `'${text}', after '${this.typed()}'`,
        () => this.typed().length >= text.length,
      );
      assert.equal(this.typed(), text);
    },
    async untilShownBy(...viewers) {
      for (const viewer of viewers) await untilSame(viewer, screen);
    },
  };
}

/** Mulberry32: a seeded generator of whole numbers from `low` to `high`, both included. */
export function seededRandom(seed) {
  return (low, high) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return low + (((mixed ^ (mixed >>> 14)) >>> 0) % (high - low + 1));
  };
}
