// Private turns: the curtain, the clipboard, and coming back after a dropped connection.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { MARKER, findColour } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { run, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { LOCKED, PADLOCK, beginPrivateTurn, showSecret, untilColour } from './lib/turns.mjs';
import { MESSAGE } from './lib/wire.mjs';

const ALL = {
  encodings: ['tight', 'desktopSize', 'desktopName', 'alphaCursor', 'fence', 'continuousUpdates'],
};

test('everyone else gets a curtain, and the API shows nothing', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const others = [];
  async function join(key) {
    const viewer = await Viewer.connect(t, gateway.socketUrl(key), ALL);
    viewer.onUpdate = () => assert.equal(findColour(viewer, MARKER), undefined, 'the secret shows');
    others.push(viewer);
  }
  const driver = await Viewer.connect(t, gateway.socketUrl(), ALL);
  await join(gateway.keys.view);
  await join(gateway.keys.control);
  await painter.untilShownBy(...others);
  const waiting = [
    gateway.call('GET', '/windows?wait=60&title=none'),
    gateway.call('GET', '/screenshot?settle_ms=50000'),
  ];
  await gateway.api('GET', '/screen');

  await beginPrivateTurn(gateway, driver);
  for (const answer of waiting) assert.equal((await answer).status, 423);
  await showSecret(painter);
  await painter.ask('cursor', 0, 23, 0xffff0000);
  const copier = x.start('xclip', '-selection', 'clipboard', '-quiet');
  copier.process.stdin.end('copied in private');
  await untilColour(driver, MARKER);
  await until('the cursor', () => driver.rects('alphaCursor').some(({ width }) => width === 23));
  await until('the copy', () => driver.notices.some(({ type }) => type === 3));
  await join(gateway.keys.view);
  await join(gateway.keys.control);
  for (const viewer of others) {
    await untilColour(viewer, PADLOCK);
    viewer.type('x');
    await viewer.sync();
    assert.match(viewer.rects('desktopName').at(-1).data, /private turn/);
    assert.ok(viewer.rects('alphaCursor').every(({ width }) => width !== 23));
  }
  for (const path of ['/screenshot', '/clipboard', '/windows'])
    await gateway.expectError(LOCKED, 'GET', path);
  await gateway.expectError(LOCKED, 'PATCH', '/stream', { window: null });
  assert.equal((await gateway.api('GET', '/screen')).pointer, null);

  // The last frame that was captured has the secret in it, and must not be what the curtain lifts on.
  driver.socket.pause();
  await painter.ask('close', 1);
  await gateway.api('POST', '/control/release');
  await painter.untilShownBy(...others);
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  assert.ok(others.every(({ notices }) => notices.every(({ type }) => type !== 3)));
  assert.equal(painter.typed(), '');
});

test("a pasted password is never the API's to read, and is gone after handing back", async (t) => {
  const { x, gateway } = await startInputSandbox(t);
  const read = async (selection) =>
    (await run(t, 'xclip', ['-o', '-selection', selection], { DISPLAY: x.display })).stdout;
  const page = await openPage(t, gateway, { key: gateway.keys.control });
  await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
  page.viewer.send(MESSAGE.cutText('hunter2'));
  await until('the paste', async () => (await read('clipboard')) === 'hunter2');
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  page.say('take_over');
  page.say('done');
  await gateway.untilEvent({ type: 'control_returned' });
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  assert.deepEqual([await read('clipboard'), await read('primary')], ['', '']);

  await gateway.api('PUT', '/clipboard', { text: "the agent's" });
  await beginPrivateTurn(gateway, page.viewer);
  await gateway.api('POST', '/control/release');
  assert.equal(await read('clipboard'), "the agent's");
});

test("a page's held turn waits for its resume token, and for nothing else", async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const { key } = await gateway.api('POST', '/links', { role: 'control' });
  const page = await openPage(t, gateway, { key });
  await beginPrivateTurn(gateway, page.viewer);
  await showSecret(painter);
  page.viewer.send(MESSAGE.pointer(5, 5, 1));
  await until('the press', () => painter.events().length === 3);
  await page.viewer.close();
  await gateway.untilControl({ private: true, viewer: null });
  await until('the button to be released', () => painter.events().length === 4);

  const strangers = [
    await Viewer.connect(t, gateway.socketUrl(key)),
    (await openPage(t, gateway, { key })).viewer,
  ];
  for (const stranger of strangers) await untilColour(stranger, PADLOCK);
  const resumed = await openPage(t, gateway, { resume: page.resume });
  await untilColour(resumed.viewer, MARKER);
  const again = await openPage(t, gateway, { resume: page.resume });
  assert.equal((await resumed.viewer.socket.untilClosed()).code, 4009);
  again.viewer.type('back');
  await painter.expectTyped('back');
});

test("a stock viewer's held turn goes on with its link, once the old socket is dead", async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const { key } = await gateway.api('POST', '/links', { role: 'control' });
  const connect = () => Viewer.connect(t, gateway.socketUrl(key));
  const first = await connect();
  await beginPrivateTurn(gateway, first);
  await showSecret(painter);
  const sharer = await connect();
  await untilColour(sharer, PADLOCK);
  await first.sync();
  await first.close();
  await gateway.untilControl({ private: true, viewer: null });
  await untilColour(await Viewer.connect(t, gateway.socketUrl()), PADLOCK);

  const second = await connect();
  await untilColour(second, MARKER);
  await second.sync();
  second.socket.pause(); // as a phone that has lost its network: no goodbye, and no pong
  const third = await connect();
  await untilColour(third, MARKER);
  await gateway.untilEvent({ type: 'viewer_left', reason: 'resumed on another connection' });
  sharer.type('x');
  await sharer.sync();
  third.type('back');
  await painter.expectTyped('back');
  assert.equal(findColour(sharer.picture(), MARKER), undefined);
});
