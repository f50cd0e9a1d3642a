// Native viewers, and the classic VNC password.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { crop, startPainter, untilSame } from './lib/painter.mjs';
import { Child, defer, temporaryFolder, until } from './lib/process.mjs';
import { openSocket } from './lib/rfb.mjs';
import { openNoVnc, startVncClient } from './lib/viewers.mjs';
import { ByteQueue } from './lib/wire.mjs';
import { startXvfb } from './lib/xserver.mjs';

const NATIVE = ['--vnc-listen', '127.0.0.1:0'];

/** Sends `bytes` after the version, and gives what comes after the greeting. */
async function greet(t, gateway, version, bytes = '') {
  const input = new ByteQueue();
  const socket = connect(gateway.nativePort, '127.0.0.1');
  socket.on('data', (data) => input.push(data)).on('close', () => input.end());
  defer(t, () => socket.destroy());
  socket.write(`RFB 003.${version}\n${bytes}`);
  await input.read(12);
  return input;
}

const readReason = async (input) => String(await input.read(await input.u32()));

test("libvncclient gets in with a key's first eight characters, as that key's role", async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: NATIVE });
  await painter.open(0, [0, 0, 800, 600]);
  const link = await gateway.api('POST', '/links', { role: 'view', single_use: true });
  const observer = startVncClient(t, gateway, 'tight', 'rgb', link.key.slice(0, 8));
  await painter.untilShownBy(observer);
  assert.deepEqual(
    (await gateway.api('GET', '/viewers')).viewers.map(({ role, link }) => [role, link]),
    [['view', link.id]],
  );

  for (const password of [link.key, gateway.keys.control.slice(0, 7), '']) {
    assert.equal(await startVncClient(t, gateway, 'tight', 'rgb', password).child.exited, 1);
  }
  await gateway.api('DELETE', `/links/${link.id}`);
  assert.equal(await observer.child.exited, 1);
  await assert.rejects(openSocket(t, gateway.socketUrl(null)), { status: 401 });
});

test('the password cannot be skipped, challenges differ, and guesses are throttled', async (t) => {
  const { gateway } = await startSandbox(t, { flags: NATIVE });
  const skipping = await greet(t, gateway, '008', '\x01\x01');
  assert.deepEqual([...(await skipping.read(6))], [1, 2, 0, 0, 0, 1]);
  assert.match(await readReason(skipping), /not offered/);
  for (const version of ['003', '005'])
    assert.equal(await (await greet(t, gateway, version)).u32(), 2);
  for (const version of ['007', '016', '889'])
    assert.deepEqual([...(await (await greet(t, gateway, version)).read(2))], [1, 2]);
  const garbled = await greet(t, gateway, 'xyz');
  assert.equal(await garbled.u32(), 0);
  assert.match(await readReason(garbled), /RFB 3.x version/);

  const challenges = [];
  await until('the throttle', async () => {
    const input = await greet(t, gateway, '008', `\x02${'g'.repeat(16)}\x01`);
    challenges.push((await input.read(18)).toString('hex'));
    assert.equal(await input.u32(), 1);
    const reason = await readReason(input);
    await assert.rejects(input.u8(), { isClosure: true });
    return /too many/.test(reason);
  });
  assert.ok(challenges.length >= 6 && new Set(challenges).size === challenges.length);
  await openSocket(t, gateway.socketUrl());
});

test('a native viewer is told why it cannot join, and needs no password without auth', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: [...NATIVE, '--no-stream'] });
  const early = await greet(t, gateway, '008');
  assert.equal(await early.u8(), 0);
  assert.equal(await readReason(early), 'no stream is running');
  await gateway.api('POST', '/stream', { require_auth: false });
  await painter.untilShownBy(startVncClient(t, gateway, 'zrle', 'rgb', ''));
});

test("TigerVNC's viewer shows the exact picture, and types", async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: NATIVE, x: { size: '640x480' } });
  await painter.open(0, [0, 0, 640, 480]);
  await painter.ask('focus', 0);
  const local = await startXvfb(t);
  const environment = {
    DISPLAY: local.display,
    HOME: temporaryFolder(t),
    VNC_PASSWORD: gateway.keys.control,
  };
  new Child(
    t,
    'xtigervncviewer',
    ['-geometry', '+80+60', '-MenuKey=', `127.0.0.1::${gateway.nativePort}`],
    environment,
  );
  const { screen } = startPainter(t, local.display);
  const viewer = { picture: async () => crop(await screen(), [80, 60, 640, 480]) };
  await untilSame(viewer, painter.screen);
  for (let step = 1; step <= 10; step++)
    await painter.ask('draw', 0, 0, 0, 640, 480, 'article', 0, 0, 200 + 13 * step);
  await untilSame(viewer, painter.screen);

  await local.tool('xdotool', 'search', '--name', 'TigerVNC', 'windowfocus', '--sync');
  await local.tool('xdotool', 'type', 'Hi!');
  await until('the keys', () => painter.typed() === 'Hi!');
});

test('stock noVNC gets in with credentials, under --vnc-auth', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: ['--vnc-auth'] });
  await painter.open(0, [0, 0, 800, 600]);
  const browser = await startChromium(t);
  const open = (version, password) =>
    openNoVnc(t, browser, version, gateway.socketUrl(null), { credentials: { password } });
  await painter.untilShownBy(
    await open('1.7', gateway.keys.control),
    await open('1.3', gateway.keys.view),
  );
  assert.deepEqual(
    (await gateway.api('GET', '/viewers')).viewers.map(({ role }) => role),
    ['control', 'view'],
  );

  const { page } = await open('1.7', 'wrong');
  await page.waitForFunction(() =>
    window.seen.some(({ type, reason }) => type === 'securityfailure' && /wrong/.test(reason)),
  );
});
