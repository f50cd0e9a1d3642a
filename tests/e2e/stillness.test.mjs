// A screen on which nothing moves, watched for longer than the gateway's silence deadline.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { openView } from './lib/view.mjs';
import { openNoVnc } from './lib/viewers.mjs';

test('viewers that only answer pings stay, and a quiet driver keeps a private turn', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  await openView(t, browser, gateway.links.view);
  await openNoVnc(t, browser, 1.7, gateway.socketUrl(gateway.keys.view));
  const page = await openPage(t, gateway, { key: gateway.keys.view });
  const driver = await Viewer.connect(t, gateway.socketUrl());
  await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
  driver.type('a');
  const turn = await gateway.untilControl({ private: true });
  await until('all to watch', async () => (await gateway.api('GET', '/stream')).viewers === 4);
  await driver.sync();

  // It has the driver's link, so the gateway asks the driver for a sign of life.
  const sharer = await Viewer.connect(t, gateway.socketUrl());
  await sharer.sync();

  // It is the last to speak, so by the time that it is dropped, all have been silent for longer.
  const deaf = await Viewer.connect(t, gateway.socketUrl(gateway.keys.view), { autoPong: false });
  assert.equal((await deaf.socket.untilClosed(120_000)).code, 4006);

  const { events } = await gateway.api('GET', '/events');
  assert.deepEqual(
    events.filter(({ type }) => type === 'viewer_left').map(({ viewer }) => viewer),
    [events.findLast(({ type }) => type === 'viewer_joined').viewer],
  );
  assert.equal(page.socket.closure, undefined);
  assert.deepEqual(await gateway.api('GET', '/control'), turn);
  sharer.type('x');
  await sharer.sync();
  driver.type('b');
  await painter.expectTyped('ab');
});

test('a still screen wakes the gateway only to ping', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, [0, 0, 800, 600]);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await painter.untilShownBy(viewer);
  let pings = 0;
  viewer.socket.on('ping', () => pings++);
  const wakeUps = () =>
    Number(
      /^voluntary_ctxt_switches:\s+(\d+)/m.exec(
        readFileSync(`/proc/${gateway.child.pid}/status`, 'utf8'),
      )[1],
    );

  await until('a ping', () => pings === 1);
  const before = wakeUps();
  await until('another', () => pings === 2);
  assert.ok(wakeUps() - before <= 6, `it woke ${wakeUps() - before} times`);
});
