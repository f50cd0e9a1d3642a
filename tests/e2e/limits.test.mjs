// Past each stated limit comes a clear refusal, and those within it are served.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { openChannel } from './lib/channel.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { defer, until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';

async function openIdle(t, port) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  socket.heard = '';
  socket.on('data', (data) => (socket.heard += data));
  defer(t, () => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

test('1024 viewers, and no more', async (t) => {
  const { gateway } = await startSandbox(t, { x: { size: '64x48' } });
  const viewers = [];
  while (viewers.length < 1024)
    viewers.push(await Viewer.connect(t, gateway.socketUrl(), { encodings: ['raw'] }));
  await until('the last one to get a picture', () => viewers.at(-1).updates.length > 0);
  await assert.rejects(openSocket(t, gateway.socketUrl()), { status: 503, body: /1024 viewers/ });
  assert.equal(
    (await openChannel(t, gateway, { key: gateway.keys.view })).socket.closure.code,
    1013,
  );
  await viewers[0].close();
  await gateway.untilEvent({ type: 'viewer_left' });
  await Viewer.connect(t, gateway.socketUrl());
});

test("a crowd of pages does not push out a single-use link's resume token", async (t) => {
  const { gateway } = await startSandbox(t);
  const { key } = await gateway.api('POST', '/links', { role: 'control', single_use: true });
  const visit = async (hello) => {
    const channel = await openChannel(t, gateway, hello);
    channel.socket.terminate();
    return channel;
  };
  const [precious, ordinary] = [await visit({ key }), await visit({ key: gateway.keys.view })];
  for (let count = 0; count < 2050; count++) await visit({ key: gateway.keys.view });
  assert.equal((await visit({ resume: precious.resume })).role, 'control');
  assert.equal((await visit({ resume: ordinary.resume })).role, undefined);
});

test('4096 links, and no more', async (t) => {
  const { gateway } = await startSandbox(t);
  const make = () => gateway.call('POST', '/links', { role: 'view' });
  for (let count = 2; count < 4096; count += 2) await Promise.all([make(), make()]);
  await gateway.expectError([429, 'too_many_links', /4096/], 'POST', '/links', { role: 'view' });
  assert.equal((await gateway.api('GET', '/links')).links.length, 4096);
});

test('idle connections push each other out, and shut nobody else out', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: ['--vnc-listen', '127.0.0.1:0'] });
  const [idle, idleNative] = [[], []];
  while (idle.length < 520) idle.push(await openIdle(t, gateway.port));
  while (idleNative.length < 70) idleNative.push(await openIdle(t, gateway.nativePort));
  await until('the oldest to go', () => idle[0].closed && idleNative[0].closed);
  assert.match(idle[0].heard, /503 .*too many connections/s);
  assert.ok(!idle.at(-1).closed && !idleNative.at(-1).closed);
  await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
});

test('a handshake of any kind has a deadline', async (t) => {
  const { gateway } = await startSandbox(t);
  const [silent, halfHead, halfBody] = await Promise.all(
    [1, 2, 3].map(() => openIdle(t, gateway.port)),
  );
  halfHead.write('GET / HTTP/1.1\r\nHo');
  halfBody.write(
    `POST /api/v1/links HTTP/1.1\r\nAuthorization: Bearer ${gateway.token}\r\nContent-Length: 9\r\n\r\n{`,
  );
  const channel = await openSocket(t, `ws://127.0.0.1:${gateway.port}/channel`);
  const rfb = await openSocket(t, gateway.socketUrl());
  assert.deepEqual(await rfb.untilClosed(), {
    code: 1008,
    reason: 'the RFB handshake took too long',
  });
  await until(
    'the others',
    () => silent.closed && halfHead.closed && halfBody.closed && channel.closure,
  );
});

test('headers over 32 kB are refused', async (t) => {
  const { gateway } = await startSandbox(t);
  const headers = { Cookie: 'x'.repeat(40_000) };
  const { status, text } = await gateway.request('/', { headers });
  assert.deepEqual([status, /32 kB/.test(text)], [431, true]);
  await assert.rejects(openSocket(t, gateway.socketUrl(), { headers }), { status: 431 });

  const flood = await openIdle(t, gateway.port);
  flood.write(`GET / HTTP/1.1\r\nCookie: ${'x'.repeat(200_000)}`);
  await until('the flood to be cut off', () => flood.closed);
  assert.equal((await gateway.request('/healthz')).status, 200);
});
