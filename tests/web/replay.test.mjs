// The replay's pure parts: the timeline, the video's boxes, the scrubber's marks and the archive.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { importWeb } from './lib.mjs';

const replay = await importWeb(
  ...['timeline', 'mp4', 'marks', 'words', 'zip', 'search'].map((name) => `replay/${name}`),
);

const HEAD = {
  version: 1,
  id: 'r1',
  started_at: '2026-01-02T03:04:05Z',
  label: 'Zoë',
  window: null,
};
const LINES = [
  { t: 0, type: 'size', width: 800, height: 600, window: null },
  { t: 0, type: 'keyframe', offset: 700 },
  { t: 1, type: 'action', action: 'click', x: 5, y: 6 },
  { t: 2, type: 'command', id: 'c1', program: 'make' },
  { t: 3, type: 'command_ended', id: 'c1', exit_code: 2, signal: null },
  { t: 8, type: 'idle', since: 3 },
  { t: 8, type: 'request', state: 'pending', reason: 'Sign in' },
  { t: 9, type: 'turn', driver: 'person', private: false },
  { t: 10, type: 'turn', driver: 'person', private: true },
  { t: 9.9, type: 'keyframe', offset: 9000 },
  { t: 12, type: 'turn', driver: 'agent' },
  { t: 13, type: 'page', origin: 'https://a.test' },
  { t: 14, type: 'end', state: 'failed', cause: 'disk', error: 'No space left' },
];
const textOf = (lines, end = '\n') => lines.map((line) => JSON.stringify(line) + end).join('');

/** Reads a timeline, `step` bytes at a time, and gives all that it knows. */
function read(text, step = Infinity) {
  const [timeline, bytes] = [new replay.Timeline(), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += step) timeline.push(bytes.subarray(at, at + step));
  assert.equal(timeline.size, bytes.length);
  return { ...timeline, size: undefined };
}

test('a timeline gives rows, spans and an index', () => {
  const { head, end, duration, entries, turns, idles, keyframes } = read(textOf([HEAD, ...LINES]));
  assert.deepEqual(head, { id: 'r1', label: 'Zoë', startedAt: HEAD.started_at });
  assert.deepEqual([end, duration], [{ state: 'failed', error: 'No space left' }, 14]);
  assert.deepEqual(
    entries.map(({ t, title, detail }) => `${t} ${title}|${detail}`),
    [
      '1 Click|5, 6',
      '2 Run|make',
      '3 Command failed (2)|make',
      '8 Ask for a person|Sign in',
      '9 A person drives|',
      '10 Private turn|not recorded',
      '12 The agent drives|',
      '13 Page|https://a.test',
      '14 Recording failed|No space left',
    ],
  );
  assert.deepEqual(turns, [
    { t: 9, end: 10, isPrivate: false },
    { t: 10, end: 12, isPrivate: true },
  ]);
  assert.deepEqual(idles, [{ t: 3, end: 8 }]);
  assert.deepEqual(keyframes, [
    { t: 0, offset: 700 },
    { t: 9.9, offset: 9000 },
  ]);
});

test('a BOM, CRLF, empty lines and the size of the pieces change nothing', () => {
  const plain = textOf([HEAD, ...LINES]);
  for (const text of [plain, plain.trimEnd(), `\ufeff\r\n${textOf([HEAD, ...LINES], '\r\n\r\n')}`])
    for (const step of [1, 7, Infinity]) assert.deepEqual(read(text, step), read(plain));
});

test('a last line that is cut short is left out, and a turn without an end stays open', () => {
  const { end, turns, duration } = read(textOf([HEAD, ...LINES.slice(0, 11)]).slice(0, -4));
  assert.deepEqual([end, turns.at(-1).end, duration], [null, Infinity, 10]);
});

test('unknown and malformed lines are ignored', () => {
  const odd = [
    null,
    5,
    [],
    { type: 'action' },
    { t: -1, type: 'action' },
    { t: '1', type: 'action' },
    { t: 0, type: 'constructor' },
    { t: 0, type: 'keyframe', offset: 0.5 },
    { t: 0, type: 'idle', since: 5 },
  ];
  const text = `${textOf([{ ...HEAD, more: 1 }, ...odd])}{"t":1e999,"type":"launch"}\nnot JSON\n${textOf(LINES)}`;
  assert.deepEqual(read(text), read(textOf([HEAD, ...LINES])));
});

test('a row is one short line, and rows stay in order of time', () => {
  const lines = [
    { t: 5, type: 'launch', program: `a\n\u202eb${'c'.repeat(9999)}` },
    { t: 4, type: 'action', action: 'toString', x: {}, y: 1 },
  ];
  const [launch, action] = read(textOf([HEAD, ...lines])).entries;
  assert.match(launch.detail, /^a {2}bc{296}$/);
  assert.deepEqual(action, { t: 5, type: 'action', title: 'toString', detail: '' });
});

test('a newer version and another kind of file each get their message', () => {
  assert.throws(() => read('{"version":2}\n'), /newer player: its format is version 2/);
  for (const text of ['<!doctype html>\n', '{}\n', '{"version":"1"}\n'])
    assert.throws(() => read(text), /not the timeline/);
});

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();
function box(type, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([words(8 + body.length), Buffer.from(type), body]);
}
const nest = (path, ...parts) =>
  path.split('/').reduceRight((inner, type) => [box(type, ...inner)], parts)[0];
const fragment = (time, duration, sample = Buffer.from('abc')) =>
  Buffer.concat([
    nest(
      'moof/traf',
      box('tfdt', words(1 << 24, time / 2 ** 32, time)),
      box('trun', words(0x701, 1, 0, duration, 3, 0)),
    ),
    box('mdat', sample),
  ]);

test("a video's header gives its codec and duration, once it is whole", () => {
  const codec = box('avc1', Buffer.alloc(78), box('avcC', words(0x0142c01f)));
  const header = Buffer.concat([
    box('ftyp'),
    box(
      'moov',
      nest('trak/mdia/minf/stbl/stsd', words(0, 1), codec),
      nest('mvex/mehd', words(1 << 24, 0, 1500)),
    ),
  ]);
  const { bytes, ...rest } = replay.readHeader(Buffer.concat([header, fragment(0, 1)]));
  assert.deepEqual(
    [bytes, rest],
    [header, { mimeType: 'video/mp4; codecs="avc1.42c01f"', duration: 1.5 }],
  );
  for (let size = 0; size < header.length; size++)
    assert.equal(replay.readHeader(header.subarray(0, size)), null);
  for (const other of [Buffer.from('<!doctype html>'), Buffer.concat([box('ftyp'), box('moov')])])
    assert.throws(() => replay.readHeader(other), /damaged/);
});

test('a header is made for the size of each key frame', () => {
  const pps = Buffer.from('68ce0fc8', 'hex');
  const headerOf = (width, height, settings) => {
    const fields = [Buffer.alloc(24), words((width << 16) | height), Buffer.alloc(50)];
    const codec = box('avc1', ...fields, box('avcC', settings), box('pasp'));
    const media = nest('mdia/minf/stbl/stsd', words(0, 1), codec);
    return nest('moov/trak', box('tkhd', words(0, width << 16, height << 16)), media);
  };
  // As x264 writes them. The second picture is cropped on both axes.
  for (const [hex, width, height] of [
    ['6742c020da0140196c0440000003004000000c83c60ca8', 1280, 800],
    ['6742c01eda07c127889b011000000300100000030320f162ea', 482, 566],
  ]) {
    const sps = Buffer.from(hex, 'hex');
    const sample = [sps, pps, Buffer.from([0x65])].flatMap((unit) => [words(unit.length), unit]);
    const [{ parameters }] = replay.readFragments(fragment(0, 1, Buffer.concat(sample)), 0);
    const settings = [1, ...sps.subarray(1, 4), 0xff, 0xe1, 0, sps.length, ...sps, 1, 0, 4, ...pps];
    assert.deepEqual(
      Buffer.from(replay.headerFor(headerOf(16, 16, words(1)), parameters)),
      headerOf(width, height, Buffer.from(settings)),
    );
    assert.throws(
      () => replay.headerFor(headerOf(16, 16, words(1)), { sps: sps.subarray(0, 5), pps }),
      /damaged/,
    );
  }
});

test('only whole fragments are read', () => {
  const [first, second] = [fragment(0, 2 ** 32 - 1), fragment(2 ** 32 + 500, 250)];
  const both = Buffer.concat([first, second]);
  assert.deepEqual(replay.readFragments(both, 100), [
    { offset: 100, bytes: first, t: 0, end: 4294967.295, parameters: null },
    {
      offset: 100 + first.length,
      bytes: second,
      t: 4294967.796,
      end: 4294968.046,
      parameters: null,
    },
  ]);
  for (let size = first.length; size < both.length; size++)
    assert.equal(replay.readFragments(both.subarray(0, size), 0).length, 1);
  assert.equal(replay.readFragments(Buffer.concat([first, Buffer.alloc(64)]), 0).length, 1);
  assert.throws(
    () => replay.readFragments(Buffer.concat([box('moof'), box('mdat')]), 0),
    /damaged/,
  );
});

test("the stored sample's two files agree", () => {
  const [video, text] = ['video.mp4', 'timeline.jsonl'].map((name) =>
    readFileSync(`tests/samples/recording-v1/${name}`),
  );
  const { keyframes, end, entries } = read(text);
  const { bytes, duration } = replay.readHeader(video);
  const fragments = replay.readFragments(video.subarray(bytes.length), bytes.length);
  assert.deepEqual(
    fragments.filter(({ parameters }) => parameters).map(({ t, offset }) => ({ t, offset })),
    keyframes,
  );
  assert.deepEqual(
    fragments.map(({ end }) => end),
    [...fragments.slice(1).map(({ t }) => t), duration],
  );
  assert.equal(end.state, 'stopped');
  assert.ok(entries.some(({ title }) => title === 'Private turn'));
});

test("the scrubber's marks are bounded by its width", () => {
  const many = Array.from({ length: 50_000 }, (_, t) => ({ t, end: t + 0.5 }));
  assert.equal(replay.tickPath(many, 50_000).split('M').length - 1, replay.TRACK_WIDTH + 1);
  assert.equal(replay.spanPath(many, 50_000).split('M').length - 1, 1);
  assert.equal(
    replay.spanPath(
      [
        { t: 1, end: 1 },
        { t: 5, end: Infinity },
      ],
      10,
    ),
    'M100 0H101v1H100zM500 0H1000v1H500z',
  );
  assert.equal(replay.tickPath(many, 0), '');
});

test('a search finds the last item that has begun', () => {
  const items = [1, 2, 2, 5].map((t) => ({ t }));
  assert.deepEqual(
    [0, 1, 2, 4, 9].map((t) => replay.indexAt(items, t)),
    [-1, 0, 2, 2, 3],
  );
});

test('a clock shows hours only when there are some', () => {
  assert.deepEqual([0, 59.9, 754, 3723].map(replay.clock), ['0:00', '0:59', '12:34', '1:02:03']);
});

test("an archive's checksum is CRC-32, also in pieces", () => {
  assert.equal(replay.crc32(Buffer.from('6789'), replay.crc32(Buffer.from('12345'))), 0xcbf43926);
});
