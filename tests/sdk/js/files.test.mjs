// `files`, in the cases that a real gateway does not give on demand.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../e2e/lib/process.mjs';
import {
  HANDED_BACK,
  IN_TURN,
  answer,
  answerAtOnce,
  connect,
  entry,
  error,
  raw,
  refusal,
  silence,
} from './mock-gateway.mjs';

const HALF = 'HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 8\r\n\r\nhalf';
const CONTINUE = 'HTTP/1.1 100 Continue\r\n\r\n';
const listing = (...entries) => answer({ path: '/r', entries, truncated: false });

async function* endless() {
  for (const part = new Uint8Array(65536); ;) yield part;
}

test('a download that is cut short throws', async (t) => {
  const { client } = await connect(t, [raw(HALF), raw(HALF)]);
  await assert.rejects(client.files.read('a'), { code: 'cut_short' });
  const stream = await client.files.read('a', { format: 'stream' });
  await assert.rejects(stream.pipeTo(new WritableStream()), { code: 'cut_short' });
});

test('silence is a timeout, and a cancelled stream hangs up', async (t) => {
  const { client, requests } = await connect(t, [silence(HALF), silence(HALF), silence()]);
  await (await client.files.read('a', { format: 'stream' })).cancel();
  await assert.rejects(client.files.read('a', { streamIdleTimeoutMs: 10 }), {
    name: 'TimeoutError',
  });
  await assert.rejects(client.files.exists('a', { requestTimeoutMs: 1000 }), {
    name: 'TimeoutError',
  });
  await until('the request', () => requests.length === 3);
  await Promise.all(requests.map(({ hungUp }) => hungUp));
});

test('a refusal before the body leaves the source unread', async (t) => {
  const { client } = await connect(t, [answerAtOnce(error('disk_full'), 507)]);
  const source = new Blob(['data']).stream();
  await assert.rejects(client.files.write('a', source), { name: 'NotEnoughSpaceError' });
  assert.equal(await new Response(source).text(), 'data');
});

test('a refusal during the body is reported', async (t) => {
  const midway = (request, response) => {
    response.writeContinue();
    request.once('data', () => answerAtOnce(error('disk_full'), 507)(request, response));
  };
  const { client } = await connect(t, [midway]);
  await assert.rejects(client.files.write('a', endless()), { name: 'NotEnoughSpaceError' });
});

test('retries a stream only if it is untouched', async (t) => {
  const early = answerAtOnce(error('human_in_control'), 423);
  const steps = [early, HANDED_BACK, answer(entry('/r/a'), 201), IN_TURN, HANDED_BACK];
  const { client, requests } = await connect(t, steps, { retry: true });
  await client.files.write('a', new Blob(['é']).stream());
  assert.equal(requests[2].body.toString(), 'é');
  await assert.rejects(client.files.write('a', new Blob(['é']).stream()), {
    name: 'HumanInControl',
  });
});

test('a source that fails, or an abort, leaves the body unfinished', async (t) => {
  const { client, requests } = await connect(t, [silence(CONTINUE), silence(CONTINUE)]);
  async function* failing() {
    yield 'ab';
    throw new RangeError();
  }
  await assert.rejects(client.files.write('a', failing()), RangeError);
  const controller = new AbortController();
  const writing = client.files.write('a', endless(), { signal: controller.signal });
  await until('the body', () => requests[1]?.socket.bytesRead > 65536);
  controller.abort();
  await assert.rejects(writing, { name: 'AbortError' });
  await Promise.all(requests.map(({ hungUp }) => hungUp));
  assert.deepEqual(
    requests.map(({ complete }) => complete),
    [false, false],
  );
});

test('reads an entry whose name is not UTF-8', async (t) => {
  const [name, hex] = ['é\udcff😀\udced\udca0\udc80\udcc3', 'c3a9fff09f9880eda080c3'];
  const odd = entry('/r/?', {
    path_hex: `2f722f${hex}`,
    type: 'other',
    symlink_target: 'a/../gone',
  });
  const { client, requests } = await connect(t, [answer(odd)]);
  assert.deepEqual(await client.files.getInfo(name), {
    name,
    path: `/r/${name}`,
    type: 'symlink',
    size: 0,
    mode: 0o640,
    permissions: 'Lrw-r-----',
    owner: 'ada',
    group: 'staff',
    modifiedTime: new Date(Date.UTC(2026, 0, 2, 3, 4, 5, 500)),
    symlinkTarget: '/r/gone',
  });
  assert.deepEqual(requests[0].query, { path_hex: hex });
});

test('refuses what it cannot honour, and a partial listing', async (t) => {
  const { files } = (await connect(t, [answer({ path: '/r', entries: [], truncated: true })]))
    .client;
  await assert.rejects(files.list('.'), { code: 'too_many_entries' });
  for (const call of [
    () => files.write('a', '', { metadata: { k: 'v' } }),
    () => files.write('a', null),
    () => files.read('a', { format: 'json' }),
    () => files.list('a', { depth: 0 }),
    () => files.exists('\ud800'),
  ])
    await assert.rejects(call, { name: 'InvalidArgumentError' });
});

test('a watch compares listings, and ends with its reason', async (t) => {
  const before = listing(entry('/r/gone'), entry('/r/d/grown'), entry('/r/mode'), entry('/r/same'));
  const after = listing(
    entry('/r/d/grown', { size: 1 }),
    entry('/r/mode', { mode: 0 }),
    entry('/r/same'),
    entry('/r/new', { size: 1 }),
  );
  const { client } = await connect(t, [before, after, refusal(404, 'file_not_found'), listing()]);
  const [events, ends] = [[], []];
  const options = {
    recursive: true,
    includeEntry: true,
    onExit: (error) => ends.push(error?.name),
  };
  const onEvent = ({ name, type, entry }) => events.push(`${type} ${name} ${entry?.size}`);
  await client.files.watchDir('.', onEvent, options);
  await until('the end', () => ends.length === 1);
  assert.deepEqual(events, [
    'remove gone undefined',
    'write d/grown 1',
    'chmod mode 0',
    'create new 1',
    'write new 1',
  ]);
  await (await client.files.watchDir('.', onEvent, options)).stop();
  await until('the end', () => ends.length === 2);
  assert.deepEqual(ends, ['FileNotFoundError', undefined]);
});
