// A gateway that is killed in mid-turn, and the one that is started after it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { MARKER, findColour } from './lib/desks.mjs';
import { startGateway, startInputSandbox } from './lib/gateway.mjs';
import { freePort, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { sign, signingSettings } from './lib/signing.mjs';
import {
  LOCKED,
  PADLOCK,
  beginPrivateTurn,
  fixedKeyFlags,
  showSecret,
  untilColour,
} from './lib/turns.mjs';
import { openView } from './lib/view.mjs';

const KEY = 'a-fixed-control-key-0123456789';
const NOTE = '_PORTHOLE_TURN';

/** A sandbox whose `restart` kills its gateway, and gives the next one. */
async function startCrashable(t, flags = [], options = {}) {
  const sandbox = await startInputSandbox(t, { flags, ...options });
  async function restart(gateway, signal = 'SIGKILL') {
    gateway.expectedStatus = await gateway.child.stop(signal);
    return startGateway(t, sandbox.x.display, flags, options);
  }
  return { ...sandbox, restart };
}

async function typeSecret(painter, viewer) {
  viewer.type('pw');
  await painter.expectTyped('pw');
  await showSecret(painter);
}

async function expectClosed(t, gateway, key) {
  for (const path of ['/screenshot', '/clipboard', '/windows'])
    await gateway.expectError(LOCKED, 'GET', path);
  await gateway.expectError(LOCKED, 'POST', '/input', { actions: [] });
  const stranger = await Viewer.connect(t, gateway.socketUrl(key));
  stranger.type('x');
  await untilColour(stranger, PADLOCK);
  assert.equal(findColour(stranger.picture(), MARKER), undefined);
}

test('a private turn is still held after one crash and another, until the app releases it', async (t) => {
  const { x, painter, gateway, restart } = await startCrashable(t);
  const driver = await Viewer.connect(t, gateway.socketUrl());
  const request = await beginPrivateTurn(gateway, driver);
  await typeSecret(painter, driver);
  x.start('xclip', '-selection', 'clipboard', '-quiet').process.stdin.end('hunter2');
  await until('the copy', () => driver.notices.some(({ type }) => type === 3));
  assert.ok(!(await x.tool('xprop', '-root')).includes(gateway.keys.control));

  const next = await restart(await restart(gateway));
  assert.deepEqual(await next.api('GET', '/control'), {
    holder: 'human',
    turn: 'held',
    viewer: null,
    private: true,
    request: { ...request, state: 'active' },
  });
  await expectClosed(t, next, next.keys.control);

  await next.api('POST', '/control/release');
  assert.equal((await next.api('GET', `/control/requests/${request.id}`)).cause, 'released');
  assert.deepEqual(await next.api('GET', '/clipboard'), { text: '' });
  assert.equal(painter.typed(), 'pw');
  assert.equal((await (await restart(next)).api('GET', '/control')).holder, 'agent');
});

test('a stock viewer carries its turn on with its signed link, and no other link does', async (t) => {
  const { flags, environment } = signingSettings(t);
  const { painter, gateway, restart } = await startCrashable(t, flags, { environment });
  const key = await sign({ role: 'control' });
  const driver = await Viewer.connect(t, gateway.socketUrl(key));
  await beginPrivateTurn(gateway, driver);
  await typeSecret(painter, driver);

  const next = await restart(gateway);
  await expectClosed(t, next, await sign({ role: 'view' }));
  await expectClosed(t, next, await sign({ role: 'control', jti: 'other' }));
  const back = await Viewer.connect(t, next.socketUrl(key));
  await untilColour(back, MARKER);
  back.type('!');
  await painter.expectTyped('pw!');
  await next.api('DELETE', '/links/one');
  await next.untilEvent({ type: 'control_returned', cause: 'link_revoked' });
});

test('the page in Chromium finishes its turn by itself, and a sharer of its link cannot', async (t) => {
  const flags = [...fixedKeyFlags(t, KEY), '--listen', `127.0.0.1:${await freePort()}`];
  const { painter, gateway, restart } = await startCrashable(t, flags);
  const view = await openView(t, await startChromium(t), gateway.links.control);
  const { id } = await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
  await view.part('accept').click();
  await gateway.untilControl({ private: true });
  await showSecret(painter);

  let next = gateway;
  for (let crashes = 0; crashes < 2; crashes++) {
    next = await restart(next);
    await expectClosed(t, next, KEY);
    await untilColour((await openPage(t, next, { key: KEY, resume: 'guess' })).viewer, PADLOCK);
    await until('the driver', async () => (await next.api('GET', '/control')).viewer);
  }
  await view.untilState('live');
  await view.button('Done').click();
  await next.untilEvent({ type: 'control_request_ended', request: id, state: 'done' });
});

test('a kept curtain outlasts even an orderly stop, and a turn without one does not', async (t) => {
  const { gateway, restart } = await startCrashable(t);
  await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
  const second = await restart(gateway, 'SIGTERM');
  assert.equal((await second.api('GET', '/control')).holder, 'agent');
  await beginPrivateTurn(second, await Viewer.connect(t, second.socketUrl()), {
    keep_curtain: true,
  });
  const third = await restart(second, 'SIGTERM');
  assert.equal((await third.api('GET', '/control')).curtain_kept, true);
  await expectClosed(t, third, third.keys.control);
});

test('a private turn comes back when only the connection to X was cut', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const driver = await Viewer.connect(t, gateway.socketUrl());
  await beginPrivateTurn(gateway, driver);
  await typeSecret(painter, driver);
  const windows = (await x.tool('xwininfo', '-root', '-children')).match(
    /0x\w+(?=.* 1x1\+-1\+-1)/g,
  );
  await x.tool('xkill', '-id', windows[0]);
  await gateway.untilEvent({ type: 'display_restored' });
  await expectClosed(t, gateway, gateway.keys.view);
});

test('a note that cannot be understood holds a private turn', async (t) => {
  const { x, gateway, restart } = await startCrashable(t);
  let last = gateway;
  for (const text of ['{"version": 2, "private": false}', '[[[', '']) {
    await x.tool('xprop', '-root', '-f', NOTE, '8s', '-set', NOTE, text);
    last = await restart(last);
    await last.expectError(LOCKED, 'GET', '/screenshot');
    await last.api('POST', '/control/release');
    await last.screenshot();
  }
});
