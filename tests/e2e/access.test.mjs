// Keys, roles and origins.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, startSandbox } from './lib/gateway.mjs';
import { Child, temporaryFolder, until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { MESSAGE } from './lib/wire.mjs';
import { startXvfb } from './lib/xserver.mjs';

/** xdotool's key comes after whatever the gateway let through, so its arrival ends the wait. */
async function expectNoInput(t, { x, painter, gateway }, key) {
  await painter.open(0, [0, 0, 800, 600]);
  await painter.ask('focus', 0);
  const pointer = await x.tool('xdotool', 'getmouselocation');
  const observer = await Viewer.connect(
    t,
    `${gateway.socketUrl(key)}&view_only=false&role=control`,
  );
  await painter.untilShownBy(observer);
  observer.type('secret');
  observer.click(30, 40);
  observer.send(MESSAGE.cutText('text'), MESSAGE.resize(640, 480));
  await observer.sync();

  await x.tool('xdotool', 'key', 'z');
  await until('the last key', () => painter.typed().endsWith('z'));
  assert.deepEqual(
    painter.events().filter(({ code }) => code !== 0x7a),
    [],
  );
  assert.equal(await x.tool('xdotool', 'getmouselocation'), pointer);
  assert.equal((await painter.screen()).width, 800);
}

test('an observer sees, and nothing that it sends has any effect', async (t) => {
  const sandbox = await startSandbox(t);
  await expectNoInput(t, sandbox, sandbox.gateway.keys.view);
});

test('--view-only caps the control key too', async (t) => {
  const sandbox = await startSandbox(t, { flags: ['--view-only'] });
  await expectNoInput(t, sandbox, sandbox.gateway.keys.control);
});

test('Abcd1234Efgh5678 is not opened by its beginning', async (t) => {
  const file = join(temporaryFolder(t), 'key');
  writeFileSync(file, 'Abcd1234Efgh5678\n');
  const { gateway } = await startSandbox(t, { flags: ['--control-key-file', file, '--vnc-auth'] });
  for (const key of ['Abcd1234', 'Abcd1234WRONG']) {
    await assert.rejects(openSocket(t, gateway.socketUrl(key)), { status: 401 });
  }
  await Viewer.connect(t, gateway.socketUrl('Abcd1234Efgh5678'));
});

test('wrong keys and tokens are throttled, and right ones still get in', async (t) => {
  const { gateway } = await startSandbox(t);
  const tryKey = () => openSocket(t, gateway.socketUrl('wrong')).catch(({ status }) => status);
  assert.equal(await tryKey(), 401);
  await until('keys to be throttled', async () => (await tryKey()) === 429);
  const tryToken = () =>
    gateway.call('GET', '/stream', undefined, { Authorization: 'Bearer wrong' });
  await until('tokens to be throttled', async () => (await tryToken()).status === 429);
  await Viewer.connect(t, gateway.socketUrl());
  await gateway.api('GET', '/stream');
});

test('listening beyond loopback with no TLS and no auth is warned of, once each', async (t) => {
  // In a network of its own, where every address is this machine's.
  const { display } = await startXvfb(t);
  const isolate = ['--net', ...(process.getuid() ? ['--map-root-user'] : [])];
  const words = [BINARY, 'serve', '--display', display, '--listen', '0.0.0.0:0', '--no-auth'];
  const exposed = new Child(t, 'unshare', [...isolate, ...words], {
    XDG_RUNTIME_DIR: temporaryFolder(t),
  });
  await exposed.untilLog(/listening on/);
  assert.deepEqual(exposed.stderr.match(/(?<=warning: .*)no (TLS|auth)/g).sort(), [
    'no TLS',
    'no auth',
  ]);

  const { gateway } = await startSandbox(t, { flags: ['--no-auth'] });
  assert.doesNotMatch(gateway.child.stderr, /warning/);
});

test('a key counts only whole, under any of its names, and never reaches the log', async (t) => {
  const { gateway } = await startSandbox(t);
  const { control, view } = gateway.keys;
  assert.match(control, /^[A-Za-z0-9]{32}$/);
  assert.notEqual(control, view);

  const wrong = [
    null,
    control.slice(0, 8),
    `${control.slice(0, 8)}WRONG`,
    control.slice(0, -1),
    `${control}x`,
    control.toLowerCase(),
    control.repeat(40),
  ];
  for (const key of wrong)
    await assert.rejects(openSocket(t, gateway.socketUrl(key)), { status: 401 });
  for (const name of ['key', 'password', 'token']) {
    await Viewer.connect(t, `${gateway.socketUrl(null)}?monkey=1&${name}=${control}`);
  }
  await gateway.child.stop();
  assert.doesNotMatch(
    gateway.child.stderr,
    new RegExp(`${control.slice(0, 8)}|${view.slice(0, 8)}`),
  );
});

test('a key file may have a byte-order mark, CRLF and base64 in it', async (t) => {
  const key = 'q+8/Zk3VbN1x7Yw0TfLr2A==';
  const file = join(temporaryFolder(t), 'key');
  writeFileSync(file, `\ufeff${key}\r\n`);
  const { gateway } = await startSandbox(t, { flags: ['--control-key-file', file] });
  assert.equal(gateway.keys.control, key);
  await Viewer.connect(t, gateway.socketUrl());
  await Viewer.connect(t, `${gateway.socketUrl(null)}?key=${key}`);
});

test('with --no-auth, only our own and the named origins and hosts get in', async (t) => {
  const flags = [
    '--no-auth',
    '--allow-origin',
    'https://app.example',
    '--public-url',
    'https://box.example/a/',
  ];
  const { gateway } = await startSandbox(t, { flags });
  const open = (headers) => openSocket(t, gateway.socketUrl(), { headers });
  const port = gateway.port;

  await open({});
  await open({ Origin: gateway.url });
  await open({ Origin: `http://localhost:${port}`, Host: `localhost:${port}` });
  await open({ Origin: 'https://app.example' });
  await open({ Origin: 'https://box.example', Host: 'box.example' });
  for (const Origin of [
    'https://evil.example',
    'null',
    'http://app.example',
    'https://app.example.evil.example',
    'http://127.0.0.1:1',
  ]) {
    await assert.rejects(open({ Origin }), { status: 403, body: /--allow-origin/ });
  }
  const rebound = { Origin: `http://evil.example:${port}`, Host: `evil.example:${port}` };
  await assert.rejects(open(rebound), { status: 403, body: /--public-url/ });
  assert.equal((await gateway.request('/', { headers: { Host: rebound.Host } })).status, 403);
  assert.match(
    (await gateway.request('/')).headers['content-security-policy'],
    /frame-ancestors 'self' https:\/\/app.example$/,
  );
});

test('with keys, any origin may connect until some are named', async (t) => {
  const headers = { Origin: 'https://other.example' };
  const { gateway: open } = await startSandbox(t);
  await openSocket(t, open.socketUrl(), { headers });
  assert.match((await open.request('/')).headers['content-security-policy'], /frame-ancestors \*$/);

  const { gateway: narrow } = await startSandbox(t, {
    flags: ['--allow-origin', 'https://a.example,https://b.example:8443'],
  });
  await openSocket(t, narrow.socketUrl(), { headers: { Origin: 'https://b.example:8443' } });
  await assert.rejects(openSocket(t, narrow.socketUrl(), { headers }), { status: 403 });
});
