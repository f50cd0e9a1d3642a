// Viewers that misbehave, and the HTTP side of the port.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { RELEASE_BINARY, startSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { FENCE, MESSAGE } from './lib/wire.mjs';

async function drawFrames(painter, viewer, count) {
  for (let frame = 0; frame < count; frame++) {
    await painter.ask('draw', 0, 0, 0, 800, 600, 'noise', Math.floor(Math.random() * 1e6), 0, 0);
    await painter.untilShownBy(viewer);
  }
}

test('viewers stuck half-way through a message or a handshake hold nobody up', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, [0, 0, 800, 600]);
  const stuck = await Viewer.connect(t, gateway.socketUrl());
  const request = MESSAGE.fence(FENCE.request, Buffer.from('late'));
  await painter.untilShownBy(stuck);
  const halfWay = await Viewer.connect(t, gateway.socketUrl(), { manual: true });
  halfWay.send(request.subarray(0, 5));
  (await openSocket(t, gateway.socketUrl())).send(Buffer.from('RFB 00'));

  await drawFrames(painter, stuck, 3);
  halfWay.send(request.subarray(5));
  assert.equal(String((await until('the reply', () => halfWay.notices[0])).payload), 'late');
});

test('viewers that ask for frames and never read cost bounded memory, and catch up', async (t) => {
  const { painter, gateway } = await startSandbox(t, { binary: RELEASE_BINARY });
  await painter.open(0, [0, 0, 800, 600], 'noise');
  const healthy = await Viewer.connect(t, gateway.socketUrl());
  const deaf = [];
  for (const encodings of [['raw'], ['tight'], ['tight', 'continuousUpdates']]) {
    deaf.push(await Viewer.connect(t, gateway.socketUrl(), { encodings }));
    await painter.untilShownBy(deaf.at(-1));
  }
  await drawFrames(painter, healthy, 2);
  const before = gateway.memoryKib();

  for (const viewer of deaf) viewer.socket.pause();
  for (let round = 0; round < 30; round++) {
    for (const viewer of deaf) viewer.request(false);
    await drawFrames(painter, healthy, 1);
  }
  // Queued, those frames would take 140 MiB.
  assert.ok(
    gateway.memoryKib() - before < 20 * 1024,
    `${before} KiB became ${gateway.memoryKib()}`,
  );
  for (const viewer of deaf) viewer.socket.resume();
  await painter.untilShownBy(...deaf);
});

test('a viewer that demands replies and reads none is closed as too slow', async (t) => {
  const { gateway } = await startSandbox(t);
  const viewer = await Viewer.connect(t, gateway.socketUrl(), { manual: true });
  viewer.socket.pause();
  const demands = Buffer.concat(Array(5000).fill(MESSAGE.fence(FENCE.request, Buffer.alloc(64))));
  await until('the gateway to give up', () => {
    if (viewer.socket.bufferedAmount === 0) viewer.send(demands);
    return /viewer_left .*viewer too slow/.test(gateway.child.stderr);
  });
  viewer.socket.resume();
  assert.equal((await viewer.socket.untilClosed()).code, 4006);
});

test('work for viewers that have left is called off', async (t) => {
  const { painter, gateway } = await startSandbox(t, {
    binary: RELEASE_BINARY,
    x: { size: '2000x1500' },
  });
  await painter.open(0, [0, 0, 2000, 1500], 'noise');
  const healthy = await Viewer.connect(t, gateway.socketUrl(), { encodings: ['raw'] });
  await painter.untilShownBy(healthy);
  // Each is owed half a second of ZRLE, so that together they would outlast the test's patience.
  for (let count = 0; count < 300; count++) {
    const visitor = await Viewer.connect(t, gateway.socketUrl(), { encodings: [16] });
    await visitor.close();
  }
  await painter.ask('draw', 0, 0, 0, 50, 50, 'flat', 1, 0, 0);
  await painter.untilShownBy(healthy);
});

test('a large response reaches a client that sends more before it reads', async (t) => {
  const { gateway } = await startSandbox(t);
  const path = `/${/src="(.+?\.js)"/.exec((await gateway.request('/')).text)[1]}`;
  const socket = connect(gateway.port, '127.0.0.1').pause();
  const get = `GET ${path} HTTP/1.1\r\nHost: localhost\r\n`;
  socket.write(`${`${get}\r\n`.repeat(30)}${get}Connection: close\r\n\r\n`);
  await gateway.untilAsleep();
  assert.equal(String(Buffer.concat(await socket.toArray())).match(/HTTP\/1.1 200 OK/g).length, 31);
});

test('a frozen X server blocks neither the port nor the input that waits for it', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, [0, 0, 800, 600]);
  await painter.ask('focus', 0);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await painter.untilShownBy(viewer);

  await painter.ask('grab');
  await painter.ask('draw', 0, 0, 0, 300, 300, 'photo', 1, 0, 0);
  const text = 'The quick brown fox. '.repeat(400);
  for (const letter of text) viewer.type(letter);
  await viewer.sync();
  assert.equal((await gateway.request('/healthz')).status, 200);
  await painter.ask('ungrab');
  await until('the text', () => painter.typed().length >= text.length);
  assert.equal(painter.typed(), text);
  await painter.untilShownBy(viewer);
});

test('HTTP', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  const rawRequest = async (text) => {
    const socket = connect(gateway.port, '127.0.0.1').on('error', () => {});
    socket.write(text);
    return Buffer.concat(await socket.toArray().catch(() => [])).toString('latin1');
  };

  for (const protocols of [[], ['binary'], ['foo', 'binary']]) {
    await t.test(`subprotocols [${protocols}] connect`, async (t) => {
      const viewer = await Viewer.connect(t, gateway.socketUrl(), { protocols });
      assert.equal(viewer.socket.protocol, protocols.at(-1) ?? '');
      await painter.untilShownBy(viewer);
    });
  }

  for (const size of [8000, 16_000]) {
    await t.test(`a cookie of ${size} bytes connects`, async (t) => {
      const headers = { Cookie: `session=${'x'.repeat(size)}` };
      assert.equal((await gateway.request('/', { headers })).status, 200);
      await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl(), { headers }));
    });
  }

  await t.test('the page and its files are compressed and cacheable', async () => {
    const page = await gateway.request('/vnc.html?autoconnect=true');
    assert.equal(page.text, (await gateway.request('/')).text);
    assert.equal(page.headers['cache-control'], 'no-cache');
    assert.equal(
      (await gateway.request('/', { headers: { 'If-None-Match': page.headers.etag } })).status,
      304,
    );

    const path = `/${/src="(page.+?\.js)"/.exec(page.text)[1]}`;
    const plain = await gateway.request(path);
    const packed = await gateway.request(path, { headers: { 'Accept-Encoding': 'br, gzip' } });
    assert.match(packed.headers['cache-control'], /immutable/);
    assert.ok(gunzipSync(packed.bytes).equals(plain.bytes));
    assert.equal((await gateway.request(path, { method: 'HEAD' })).bytes.length, 0);
  });

  await t.test('what is not served says so', async (t) => {
    assert.equal((await gateway.request('/../../etc/passwd')).status, 404);
    assert.equal((await gateway.request('/', { method: 'POST', body: 'x' })).status, 405);
    assert.match((await gateway.request('/websockify')).text, /Upgrade/);
    await assert.rejects(openSocket(t, `ws://127.0.0.1:${gateway.port}/other`), { status: 404 });
    const h2c =
      'GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n\r\n';
    assert.match(await rawRequest(h2c), /^HTTP\/1.1 200 /);
  });

  await t.test('requests sent together are all answered', async () => {
    const get = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\n';
    const answers = await rawRequest(`${get}\r\n${get}\r\n${get}Connection: close\r\n\r\n`);
    assert.equal(answers.match(/200 OK/g).length, 3);
  });

  await t.test('bytes after the last request do not cost the answer', async () => {
    const call = `GET /api/v1/screenshot HTTP/1.1\r\nAuthorization: Bearer ${gateway.token}\r\n\r\n`;
    assert.match(await rawRequest(call + '\r\n'.repeat(50_000)), /^HTTP\/1.1 200 .*IEND/s);
  });
});
