// The view's decoder of the text encoding, on a sample that the gateway wrote, and fuzzed.
// FUZZ_SECONDS=N fuzzes for that long, and SEED=N picks the damage.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { seededRandom } from '../e2e/lib/painter.mjs';
import { importWeb } from './lib.mjs';

const { TextRectDecoder } = await importWeb('decode/text-decoder');
const EXPECTED = PNG.sync.read(readFileSync('tests/samples/text-rects.png'));

/** The sample's rectangles have new and known columns and cells, and skipped cells. */
function readSample() {
  const file = readFileSync('tests/samples/text-rects.bin');
  const rects = [];
  for (let at = 0; at < file.length; at += 16 + rects.at(-1).bytes.length) {
    const [x, y, width, height] = [0, 2, 4, 6].map((offset) => file.readUInt16BE(at + offset));
    const bytes = Uint8Array.from(file.subarray(at + 16, at + 16 + file.readUInt32BE(at + 12)));
    rects.push({ box: { x, y, width, height }, bytes });
  }
  return rects;
}

/** Also checks that the work is in proportion to the box, and that nothing lies outside it. */
function decode(decoder, { box, bytes }) {
  const decoding = decoder.decode(box, bytes);
  let step;
  for (let steps = 0; !(step = decoding.next()).done; steps++)
    assert.ok(steps < 8 + (box.width * box.height) / 8, 'it does not end');
  for (const { x, y, width, height, pixels } of step.value) {
    assert.ok(x >= box.x && x + width <= box.x + box.width);
    assert.ok(y >= box.y && y + height <= box.y + box.height);
    assert.equal(pixels.length, width * height);
  }
  return step.value;
}

function paint(decoder, rects) {
  const screen = new Int32Array(EXPECTED.width * EXPECTED.height);
  for (const { x, y, width, height, pixels } of rects.flatMap((rect) => decode(decoder, rect)))
    for (let row = 0; row < height; row++)
      screen.set(pixels.subarray(row * width, (row + 1) * width), (y + row) * EXPECTED.width + x);
  return Buffer.from(screen.buffer);
}

test('the sample decodes to its picture, also a second time', () => {
  const decoder = new TextRectDecoder();
  for (let i = 0; i < 2; i++) assert.ok(paint(decoder, readSample()).equals(EXPECTED.data));
});

test('after a lost rectangle, nothing is painted until one starts afresh', () => {
  const [first, , third, fourth] = readSample();
  const decoder = new TextRectDecoder();
  assert.throws(() => decode(decoder, third), /builds on one that is lost/);
  decode(decoder, first);
  assert.throws(() => decode(decoder, third), RangeError);
  assert.throws(() => decode(decoder, fourth), /builds on one that is lost/);
  assert.ok(paint(decoder, readSample()).equals(EXPECTED.data));
});

test('damaged rectangles are refused, or stay within their box', () => {
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const noise = (length) => Uint8Array.from({ length }, () => random(0, 255));
  const damages = [
    ({ bytes }) => (bytes[random(0, bytes.length - 1)] ^= 1 << random(0, 7)),
    ({ bytes }) => bytes.fill(random(0, 1) * 255, random(4, bytes.length)),
    ({ bytes }) => bytes.set(noise(bytes.length - 4), 4),
    (rect) => (rect.bytes = rect.bytes.slice(0, random(0, rect.bytes.length))),
    (rect) => (rect.bytes = Uint8Array.of(...rect.bytes, ...noise(random(1, 4000)))),
    ({ box }) => (box[['x', 'y', 'width', 'height'][random(0, 3)]] = random(0, 300)),
  ];
  const deadline = Date.now() + 1000 * Number(process.env.FUZZ_SECONDS ?? 0);
  const faults = new Set();
  for (let run = 0; run < 300 || Date.now() < deadline; run++) {
    const rects = readSample();
    damages[run % damages.length](rects[random(0, rects.length - 1)]);
    const decoder = new TextRectDecoder();
    try {
      for (const rect of rects) decode(decoder, rect);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      assert.match(error.message, /^a text rectangle /);
      faults.add(error.message);
    }
  }
  assert.ok(faults.size >= 6, [...faults].join('\n'));
});
