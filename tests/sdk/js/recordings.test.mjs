// Recordings: what each call sends, and what it gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HANDED_BACK, IN_TURN, answer, connect, raw, refusal } from './mock-gateway.mjs';

const SAME = {
  id: 'r1',
  state: 'stopped',
  label: 'Run',
  window: 7,
  size: 90,
  cause: 'api',
  error: null,
};
const FIELDS = { ...SAME, started_at: '2026-01-02T03:04:05Z', duration_s: 1.5 };
const RECORDING = { ...SAME, startedAt: FIELDS.started_at, durationS: 1.5 };
const file = (status, text, size = text.length) =>
  raw(`HTTP/1.1 ${status} X\r\nConnection: close\r\nContent-Length: ${size}\r\n\r\n${text}`);
const textOf = (body) => new Response(body).text();

test('each call has its route', async (t) => {
  const steps = [...Array(4).fill(answer(FIELDS)), answer({ recordings: [FIELDS] }), answer()];
  const { client, requests } = await connect(t, steps);
  assert.deepEqual(await client.recordings.start(), RECORDING);
  await client.recordings.start({ windowId: 7, label: 'Run' });
  assert.deepEqual(await client.recordings.stop('r1'), RECORDING);
  assert.deepEqual(await client.recordings.get('a/b'), RECORDING);
  assert.deepEqual(await client.recordings.list(), [RECORDING]);
  assert.equal(await client.recordings.delete('r1'), undefined);
  assert.deepEqual(
    requests.map(({ route, json }) => [route, json]),
    [
      ['POST /recordings', {}],
      ['POST /recordings', { window: 7, label: 'Run' }],
      ['POST /recordings/r1/stop', {}],
      ['GET /recordings/a%2Fb', undefined],
      ['GET /recordings', undefined],
      ['DELETE /recordings/r1', undefined],
    ],
  );
});

test('a file is read whole, as a stream, or from an offset', async (t) => {
  const pastEnd = refusal(416, 'bad_range');
  const { client, requests } = await connect(t, [
    file(200, 'abcd'),
    file(206, 'cd'),
    pastEnd,
    pastEnd,
  ]);
  const { recordings } = client;
  assert.equal(await textOf(await recordings.read('r1', 'video.mp4')), 'abcd');
  assert.equal(await textOf(await recordings.open('r1', 'timeline.jsonl', { offset: 2 })), 'cd');
  assert.equal(await textOf(await recordings.read('r1', 'video.mp4', { offset: 4 })), '');
  assert.equal(await textOf(await recordings.open('r1', 'video.mp4', { offset: 4 })), '');
  assert.deepEqual(
    requests.slice(0, 2).map(({ route, headers }) => [route, headers.range]),
    [
      ['GET /recordings/r1/video.mp4', undefined],
      ['GET /recordings/r1/timeline.jsonl', 'bytes=2-'],
    ],
  );
});

test('a file that is cut short, or starts at the wrong byte, throws', async (t) => {
  const { client } = await connect(t, [file(200, 'ab', 4), file(200, 'abcd')]);
  await assert.rejects(client.recordings.read('r1', 'video.mp4'), { code: 'cut_short' });
  await assert.rejects(client.recordings.read('r1', 'video.mp4', { offset: 2 }), {
    code: 'bad_answer',
  });
});

test('wrong arguments send nothing', async (t) => {
  const { recordings } = (await connect(t, [])).client;
  const calls = [
    recordings.delete('..'),
    recordings.get(''),
    recordings.read('r1', '../token'),
    recordings.open('r1', 'video.mp4', { offset: -1 }),
  ];
  await Promise.all(calls.map((call) => assert.rejects(call, { name: 'InvalidArgumentError' })));
});

test("a call waits out a private turn, and a refusal has the gateway's code", async (t) => {
  const { client } = await connect(t, [IN_TURN, HANDED_BACK, refusal(507, 'recording_failed')]);
  await assert.rejects(client.recordings.stop('r1'), { code: 'recording_failed', status: 507 });
});

test('a link names its recording only if it has one', async (t) => {
  const { client, requests } = await connect(t, [answer({ recording: 'r1' }), answer({})]);
  assert.equal((await client.links.create('view', { recording: 'r1' })).recording, 'r1');
  await client.links.create();
  assert.deepEqual(
    requests.map(({ json }) => json),
    [{ role: 'view', recording: 'r1' }, { role: 'view' }],
  );
});
