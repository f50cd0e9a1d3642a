// Time as sandboxes have it: paused, stepped, and idle.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { openPage } from './lib/channel.mjs';
import { startGateway, startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { steppableClock } from './lib/wall-clock.mjs';
import { startXvfb } from './lib/xserver.mjs';

const DAY_S = 24 * 3600;

test('a pause of the sandbox counts against no deadline but a link’s expiry', async (t) => {
  const watched = await startInputSandbox(t);
  const asked = await startSandbox(t);
  const unused = await startSandbox(t, { flags: ['--idle-exit', '40s'] });

  const { gateway, painter } = watched;
  const driver = await Viewer.connect(t, gateway.socketUrl());
  const page = await openPage(t, gateway, { key: gateway.keys.view });
  const link = await gateway.api('POST', '/links', { role: 'view', ttl_s: 60 });
  const guest = await Viewer.connect(t, gateway.socketUrl(link.key));
  const greeting = await openSocket(t, gateway.socketUrl());
  driver.type('a');
  const turn = await gateway.untilControl({ turn: 'casual' });
  await asked.gateway.api('POST', '/control/requests', { reason: 'Sign in', timeout_s: 40 });
  const waiting = asked.gateway.api('GET', '/control?wait=40');
  await unused.gateway.api('GET', '/stream');

  // It outlasts the silence of a viewer, a casual turn, a handshake, and all that is set above.
  const pids = [watched, asked, unused].flatMap(({ x, gateway }) => [x.pid, gateway.child.pid]);
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  await pause(67_000);
  for (const pid of pids) process.kill(pid, 'SIGCONT');

  assert.equal((await guest.socket.untilClosed()).code, 4002);
  assert.deepEqual(await gateway.api('GET', '/control'), turn);
  assert.equal(greeting.closure, undefined);
  driver.type('b');
  await painter.expectTyped('ab');
  await new Promise((resolve) => driver.socket.once('ping', resolve).once('close', resolve));
  await painter.open(1, [10, 10, 200, 200]);
  await painter.untilShownBy(driver, page.viewer);
  assert.equal(page.socket.closure, undefined);

  assert.equal((await asked.gateway.api('GET', '/control')).request?.state, 'pending');
  await asked.gateway.api('POST', '/control/release');
  assert.equal((await waiting).request, null);
  assert.equal((await unused.gateway.request('/healthz')).status, 200);
});

test('a step of the wall clock ends links, but not a turn or its driver’s link', async (t) => {
  const clock = steppableClock(t);
  const { painter, gateway } = await startInputSandbox(t, clock.options);
  const join = async (terms) => {
    const { key } = await gateway.api('POST', '/links', { role: 'control', ...terms });
    return Object.assign(await Viewer.connect(t, gateway.socketUrl(key)), { key });
  };
  const [driver, guest] = [await join({ ttl_s: 3600 }), await join({ ttl_s: 3600 })];
  const { id } = await beginPrivateTurn(gateway, driver);

  clock.setOffset(2 * DAY_S);
  assert.equal((await guest.socket.untilClosed()).code, 4002);
  await assert.rejects(openSocket(t, gateway.socketUrl(driver.key)), { status: 401 });
  driver.type('on');
  await painter.expectTyped('on');
  assert.equal((await gateway.api('GET', `/control/requests/${id}`)).state, 'active');
  await gateway.api('POST', '/control/release');
  assert.equal((await driver.socket.untilClosed()).code, 4002);

  const brief = await join({ ttl_s: 3 });
  clock.setOffset(-2 * DAY_S);
  assert.equal((await brief.socket.untilClosed()).code, 4002);
});

test('for --idle-exit, a request for a person is use, and a scrape of the metrics is not', async (t) => {
  const x = await startXvfb(t);
  const gateway = await startGateway(t, x.display, ['--idle-exit', '3s']);
  await gateway.api('POST', '/control/requests', { reason: 'Sign in', timeout_s: 7 });
  await until('it to exit', async () => {
    const headers = { Authorization: `Bearer ${gateway.token}` };
    await gateway.request('/metrics', { headers }).catch(() => {});
    return gateway.child.status !== undefined;
  });
  assert.match(gateway.child.stderr, /cause="unanswered"[^]*stream_ended .*reason="idle"/);
});
